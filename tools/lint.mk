# `make lint FILES='user/elf/*.c'` checks only those files.

SCRIPTS = $(shell grep -rlE '^.!/bin/(ba|busybox )?sh$$' .ci tests tools)

FILES ?= $(shell find bpf include tests tools user -name '*.[ch]' -o -name '*.py' 2>/dev/null) \
	 $(SCRIPTS)
RUFF  ?= $(or $(shell command -v ruff),$(CACHE)/ruff/bin/ruff)

LINT_C      = $(filter %.c %.h,$(wildcard $(FILES)))
LINT_PYTHON = $(filter %.py,$(wildcard $(FILES)))
LINT_SHELL  = $(filter $(SCRIPTS),$(wildcard $(FILES)))
LINT_TYPED  = $(filter-out tests/%,$(LINT_PYTHON))
LINT_TIDY   = $(addprefix tidy/,$(filter-out $(FOREIGN),$(filter %.c,$(LINT_C))))

TIDY_FLAGS = $(ALL_CPPFLAGS) -std=gnu11
tidy/bpf/%: TIDY_FLAGS = $(BPF_CFLAGS)
tidy/tools/layouts/%: TIDY_FLAGS = -DPy_BUILD_CORE -isystem /usr/include/python3.11

.PHONY: format lint lint-setup lint-format lint-layers lint-ruff lint-mypy lint-shell lint-tidy

lint-setup:
	$(Q)tools/install-packages build lint
	$(Q)command -v ruff >/dev/null || $(HARNESS) harness.install ruff

lint: lint-setup ## check format, layers, types and more (of all files, or of FILES=...)
	+$(Q)$(SUBMAKE) -k -Otarget -j$(shell nproc) lint-format lint-layers lint-ruff lint-mypy \
		lint-shell lint-tidy

format: lint-setup ## reformat all files, or FILES=...
	$(Q)$(if $(LINT_C),clang-format -i $(LINT_C))
	$(Q)$(if $(LINT_PYTHON),$(RUFF) check -q --select I --fix $(LINT_PYTHON))
	$(Q)$(if $(LINT_PYTHON),$(RUFF) format -q $(LINT_PYTHON))

lint-format:
	$(Q)$(if $(LINT_C),clang-format --dry-run --Werror $(LINT_C),:)

lint-layers:
	$(Q)$(PYTHON) tools/check_layers.py $(LINT_C)

lint-ruff:
	$(Q)$(if $(LINT_PYTHON),$(RUFF) check -q $(LINT_PYTHON),:)
	$(Q)$(if $(LINT_PYTHON),$(RUFF) format -q --check $(LINT_PYTHON))

lint-mypy:
	$(Q)$(if $(LINT_TYPED),mypy --no-error-summary $(LINT_TYPED),:)

lint-shell:
	$(Q)$(if $(LINT_SHELL),shellcheck $(LINT_SHELL),:)

lint-tidy: $(LINT_TIDY)
	@:

# Without the carets, clang does not count the warnings that it hid in system headers.
tidy/%: % $(GENERATED)
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics
