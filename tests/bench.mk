.PHONY: bench

bench: test-setup ## measure the costs against their targets (all, or those in PARTS=...)
	$(Q)tools/install-packages bench
	$(Q)$(HARNESS) harness.install bench bench-3.13 bench-dump
	+$(Q)$(SUBMAKE) all
	$(Q)$(SUDO) tests/sandbox $(HARNESS) bench $(PARTS)
