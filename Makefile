# `make help` lists the targets. `make V=1` shows the commands.

VERSION := 0.1.0
BUILD   ?= build
CLANG   ?= clang
BPFTOOL ?= $(or $(shell command -v bpftool),/usr/sbin/bpftool)
PKG_CONFIG ?= pkg-config
ARCH    := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

include user/arch/$(ARCH)/arch.mk

LIBRARIES := libbpf libdw libelf capstone libzstd zlib ncursesw jansson
WARNINGS  := -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wundef -Wvla -Wstrict-prototypes \
	     -Wmissing-prototypes -Wno-unused-parameter

CFLAGS ?= -O2 -g
ALL_CPPFLAGS = -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DARCH_HEADER='"arch/$(ARCH)/machine.h"' \
	       -iquote user -iquote include -isystem $(BUILD)/skeleton $(LIBRARY_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS   = -std=gnu11 -pthread $(WARNINGS) $(CFLAGS)
LIBRARY_CPPFLAGS := $(patsubst -I%,-isystem %,$(filter -I%, \
		    $(shell $(PKG_CONFIG) --silence-errors --cflags $(LIBRARIES))))
LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -liberty -lm

BPF_CFLAGS := -target bpf -mcpu=v3 -std=gnu11 -O2 -g -D__TARGET_ARCH_$(BPF_ARCH) \
	      -Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers \
	      -iquote bpf -iquote include -isystem vmlinux

Q      = $(if $(filter 1,$(V)),,@)
SILENT = $(findstring s,$(firstword -$(MAKEFLAGS)))
say    = @mkdir -p $(@D); $(if $(SILENT),,$(if $(Q),printf '  %-8s %s\n' $(1) $@))

# Of another architecture, only the instructions are known.
FOREIGN     := $(filter-out user/arch/$(ARCH)/% %/insn.c,$(wildcard user/arch/*/*.c))
SOURCES     := $(filter-out $(FOREIGN),$(wildcard user/*/*.c user/*/*/*.c))
OBJECTS     := $(SOURCES:%.c=$(BUILD)/%.o) $(patsubst %,$(BUILD)/%.o,$(wildcard user/arch/$(ARCH)/*.S))
BPF_SOURCES := $(wildcard bpf/*/*.bpf.c)
BPF_OBJECTS := $(BPF_SOURCES:%.c=$(BUILD)/%.o)
GENERATED   := $(BUILD)/skeleton/tracer.skel.h $(BUILD)/skeleton/syscall_names.inc
PROGRAM     := $(BUILD)/pybpftrace
# Everything but main(), for the program, the unit tests and the fuzzers to link against.
ARCHIVE     := $(BUILD)/libpybpftrace.a

.PHONY: all clean help
.DELETE_ON_ERROR:

all: $(PROGRAM) ## build build/pybpftrace

$(PROGRAM): $(BUILD)/user/cmd/main.o $(ARCHIVE)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(ARCHIVE): $(filter-out %/cmd/main.o,$(OBJECTS))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/%.o: %.c
	$(call say,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.S.o: %.S
	$(call say,AS)
	$(Q)$(CC) $(ALL_CPPFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.bpf.o: %.bpf.c
	$(call say,BPF)
	$(Q)$(CLANG) $(BPF_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/tracer.bpf.o: $(BPF_OBJECTS)
	$(call say,BPFLINK)
	$(Q)$(BPFTOOL) gen object $@ $^

$(BUILD)/skeleton/tracer.skel.h: $(BUILD)/tracer.bpf.o
	$(call say,SKELETON)
	$(Q)$(BPFTOOL) gen skeleton $< name tracer_bpf > $@

$(BUILD)/skeleton/syscall_names.inc:
	$(call say,SYSCALLS)
	$(Q)echo '#include <asm/unistd.h>' | $(CC) -E -dM - | \
		sed -n '/_syscalls \|_arch_specific/!s/^#define __NR_\(\w*\) .*/[__NR_\1] = "\1",/p' > $@

# These count as system headers, so -MMD does not see them.
$(filter $(foreach layer,kernel attach decode sources capture,$(BUILD)/user/$(layer)/%),$(OBJECTS)): $(GENERATED)
$(filter $(BUILD)/user/arch/%,$(OBJECTS)): $(BUILD)/skeleton/syscall_names.inc

clean: ## remove what was built
	rm -rf $(BUILD)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include $(wildcard tools/*.mk tests/*.mk)
-include $(OBJECTS:.o=.d) $(BPF_OBJECTS:.o=.d)
