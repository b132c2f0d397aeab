# docs/testing.md describes these targets.

PYTHON ?= /usr/bin/python3
CACHE  ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pybpftrace
SUDO   ?= $(if $(filter 0,$(shell id -u)),,sudo)
# T picks files or tests, and may hold any of pytest's options.
T      ?= tests
JOBS   ?= $(if $(filter tests,$(T)),2,0)

UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_TESTS   := $(UNIT_SOURCES:%.c=$(BUILD)/%)
# Other C files there are helpers that any unit test may use.
UNIT_HELPERS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c)))
CHOSEN_UNITS  = $(if $(filter tests tests/ tests/unit tests/unit/,$(T)),$(UNIT_TESTS), \
		$(patsubst %.c,$(BUILD)/%,$(filter $(UNIT_SOURCES),$(T))))

TEST_ENV = PYBPFTRACE_BUILD=$(BUILD) PYBPFTRACE_CACHE=$(CACHE) CI=$(CI) \
	   PYENV_ROOT=$(or $(PYENV_ROOT),$(HOME)/.pyenv)
PYTEST   = env $(TEST_ENV) $(PYTHON) -B -m pytest -q
HARNESS  = env $(TEST_ENV) PYTHONPATH=tests $(PYTHON) -B -m
# pkg-config is asked when the Makefile is read, so building follows installing in a second make.
SUBMAKE  = $(MAKE) --no-print-directory

.PHONY: demo test test-long test-sid test-unit test-programs test-setup

$(UNIT_TESTS:=.o) $(UNIT_HELPERS): $(GENERATED)

$(UNIT_TESTS): %: %.o $(UNIT_HELPERS) $(ARCHIVE)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) -lcmocka

demo: ## install what is missing, build, and trace a small example
	$(Q)tools/install-packages build demo
	+$(Q)$(SUBMAKE) all
	$(SUDO) $(PROGRAM) -- $(PYTHON) tests/workloads/fork_tree.py

test-setup:
	$(Q)tools/install-packages build test
	$(Q)$(HARNESS) harness.install

test-programs: $(if $(filter-out $(UNIT_SOURCES),$(T)),$(PROGRAM)) $(CHOSEN_UNITS)
	@:

test: test-setup ## install what is missing, build, and run the tests (or those in T=...)
	+$(Q)$(SUBMAKE) test-programs
	$(Q)$(SUDO) $(PYTEST) -n $(JOBS) $(T)

test-unit: $(UNIT_TESTS) ## run the unit tests, which need no root
	$(Q)$(PYTEST) tests/unit

test-long: ## run the tests that are too slow for `make test`
	+$(Q)$(SUBMAKE) test T='tests/e2e -m long' JOBS=2

test-sid: ## run the oracle on the tail-calling interpreters of Debian unstable
	$(Q)$(HARNESS) harness.install sid-3.14 sid-3.15
	+$(Q)$(SUBMAKE) test T='tests/e2e -m sid' CI=true

-include $(UNIT_TESTS:=.d) $(UNIT_HELPERS:.o=.d)
