# Builds with the sanitizers, each in a directory of its own below build/.

SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

FUZZ_SOURCES := $(wildcard tests/fuzz/fuzz_*.c)
FUZZERS      ?= $(FUZZ_SOURCES:tests/fuzz/fuzz_%.c=%)
FUZZ_LIMIT   ?= -max_total_time=600

.PHONY: fuzz fuzz-all test-sanitize

test-sanitize: ## run the tests (or those in T=...) under ASan and UBSan
	+$(Q)$(SUBMAKE) test BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)'

fuzz: ## run each fuzzer (or those in FUZZERS=...) for ten minutes
	$(Q)tools/install-packages build fuzz
	+$(Q)$(SUBMAKE) fuzz-all BUILD=$(BUILD)/fuzz CC=$(CLANG) \
		CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link -Wno-missing-field-initializers'

fuzz-all: $(FUZZERS:%=run-fuzzer/%)
	@:

$(FUZZ_SOURCES:%.c=$(BUILD)/%): %: %.o $(ARCHIVE)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LDLIBS)

# The corpus grows from run to run. The input of a finding is kept beside it.
run-fuzzer/%: $(BUILD)/tests/fuzz/fuzz_%
	$(Q)mkdir -p $(BUILD)/corpus/$*
	$(Q)$< $(FUZZ_LIMIT) -timeout=20 -close_fd_mask=3 -artifact_prefix=$(BUILD)/corpus/$*- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
		$(BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*) 2>$(BUILD)/corpus/$*.log || \
		{ tail -n 60 $(BUILD)/corpus/$*.log; exit 1; }
	@echo "fuzz_$*: $$(tail -n 1 $(BUILD)/corpus/$*.log)"

run-fuzzer/plan: $(BUILD)/corpus/plan/toy-3.10 $(BUILD)/corpus/plan/toy-3.11

$(BUILD)/corpus/plan/toy-3.%: tests/fuzz/toy_interpreter.S
	$(call say,AS)
	$(Q)$(CC) -shared -nostdlib -s -Wl,-z,noseparate-code,-z,norelro -DMINOR=$* -o $@ $<

-include $(FUZZ_SOURCES:%.c=$(BUILD)/%.d)
