# arm64: what can be checked on this machine, and what takes a guest.

ARM64_KERNELS ?= 6.1
ARM64_TESTS    = $(shell sed -n 's|^[^ ]*/test_|tests/&|p' tests/arm64/in_guest.txt)

.PHONY: arm64-pythons check-arm64 test-arm64

arm64-pythons: cross-setup
	$(Q)$(HARNESS) harness.arm64 3.9 3.12 3.13 3.14

check-arm64: arm64-pythons $(PROGRAM) ## cross-compile, and check the plans of arm64's interpreters
	+$(Q)$(ARM64_MAKE) BUILD=$(BUILD)/arm64-quick CFLAGS='-O0 -g0' all
	$(Q)$(PYTEST) -m long tests/arm64/test_on_host.py

test-arm64: arm64-pythons arm64 ## run the main jobs (or those in T=...) under arm64 Linux in qemu
	$(Q)set -ef; for kernel in $(ARM64_KERNELS); do \
		echo "Linux $$kernel"; \
		env $(TEST_ENV) GUEST_TIMEOUT=$${GUEST_TIMEOUT:-3600} tests/guest --arm64 $$kernel \
			env PYBPFTRACE_BUILD=$(BUILD)/arm64 PYENV_ROOT=/nonexistent CI=true \
			$(PYTHON) -B -m pytest -q -m '' $(if $(filter tests,$(T)),$(ARM64_TESTS),$(T)); \
	done
