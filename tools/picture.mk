.PHONY: top-picture

top-picture: $(PROGRAM) ## draw docs/images/top.svg from a real run of top (needs root and tmux)
	$(Q)tests/sandbox tools/picture/top-screen $(PROGRAM) > $(BUILD)/top.screen
	$(Q)$(PYTHON) tools/picture/screen_to_svg.py < $(BUILD)/top.screen > docs/images/top.svg
