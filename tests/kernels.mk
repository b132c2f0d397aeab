# Runs the tests marked `kernel` under other kernels.

KERNELS ?= 6.1 6.12

.PHONY: test-kernels

test-kernels: ## run the main jobs under Debian's kernels in qemu (or those in KERNELS=...)
	$(Q)tools/install-packages build test
	+$(Q)$(SUBMAKE) all
	$(Q)set -e; for kernel in $(KERNELS); do \
		echo "Linux $$kernel"; \
		env $(TEST_ENV) tests/guest $$kernel $(PYTEST) -m 'kernel or guest' $(patsubst tests,tests/e2e,$(T)); \
	done
