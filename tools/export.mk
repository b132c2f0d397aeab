# The script of a flame graph is built in with .incbin, which -MMD does not see.
$(BUILD)/user/export/flamegraph.o: user/export/flamegraph.js

.PHONY: timeline-picture

timeline-picture: $(PROGRAM) ## make docs/images/timeline.png anew, from a real run
	$(Q)tools/install-packages test picture
	$(Q)$(HARNESS) harness.install viztracer
	$(Q)$(SUDO) tests/sandbox $(PROGRAM) record -o $(BUILD)/timeline.data -e syscall,gil \
		-F __main__.main -F heartbeat -F crunch -D 5 \
		-- $(PYTHON) tests/workloads/timeline.py
	$(Q)$(SUDO) $(PROGRAM) export -i $(BUILD)/timeline.data --format perfetto \
		-o $(BUILD)/timeline.pftrace
	$(Q)$(HARNESS) harness.picture $(BUILD)/timeline.pftrace $(BUILD)/timeline.png
	$(Q)pngquant --force --strip --nofs -o docs/images/timeline.png 96 $(BUILD)/timeline.png
