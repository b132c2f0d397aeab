# One interpreter for each table: those that `make test` installs.
LAYOUT_PYTHONS ?= $(wildcard $(CACHE)/[23].*/bin/python)

.PHONY: layouts

layouts: ## write user/python/plan/layouts.inc anew from each CPython's headers
	$(Q)mkdir -p $(BUILD)
	$(Q)$(PYTHON) -B tools/layouts/generate.py $(LAYOUT_PYTHONS) > $(BUILD)/layouts.inc
	$(Q)mv $(BUILD)/layouts.inc user/python/plan/layouts.inc
