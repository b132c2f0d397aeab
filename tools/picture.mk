.PHONY: top-picture timeline-picture

top-picture: $(PROGRAM) ## draw docs/images/top.svg from a real run of top (needs root and tmux)
	$(Q)tests/sandbox tools/picture/top-screen $(PROGRAM) > $(BUILD)/top.screen
	$(Q)$(PYTHON) tools/picture/screen_to_svg.py < $(BUILD)/top.screen > docs/images/top.svg

timeline-picture: $(PROGRAM) ## draw docs/images/timeline.png with the Perfetto UI (needs root)
	$(Q)tools/install-packages test picture
	$(Q)$(HARNESS) harness.install viztracer
	$(Q)tests/sandbox $(PROGRAM) record -o $(BUILD)/timeline.data -e all --builtins \
		-- python3 tests/workloads/timeline.py
	$(Q)$(PROGRAM) export -i $(BUILD)/timeline.data --format perfetto -o $(BUILD)/timeline.pftrace
	$(Q)$(HARNESS) harness.picture $(abspath $(BUILD))/timeline.pftrace $(BUILD)/timeline.png
	$(Q)pngquant --force --output docs/images/timeline.png $(BUILD)/timeline.png
