/* SPDX-License-Identifier: MIT */
/*
 * All that user space knows of the processor that it runs on, with stubs.h and unwind.h. An
 * architecture is a folder beside this file: its arch.mk for the build, its machine.h with the
 * constants below, and these functions. Its insn.c is built into the others' programs too.
 *
 *   ARCH_ISA                            its struct isa; see insn.h
 *   ARCH_PAGE_SIZE, ARCH_MIN_PAGE_SIZE  this kernel's, and any kernel's, which is a constant
 *   ARCH_WATCHPOINTS                    how many of them a thread can be given
 *   ARCH_HAS_STUBS                      for --patch
 *   ARCH_HAS_FAULT_TRACEPOINTS          for page faults
 *   ARCH_LOADERS                        the usual paths of ld.so
 *   ARCH_TID_OFFSETS                    where C libraries keep a pthread_t's tid
 *   ARCH_SAVED_WORDS                    the size of a struct pt_regs
 *   NR_SAMPLED_REGISTERS                see unwind.h
 *   REGISTER_*, NR_REGISTERS            registers, by DWARF's numbers
 */
#pragma once

#include ARCH_HEADER
#include "base/base.h"

struct registers {
	u64 value[NR_REGISTERS];
};

/* From the words of a struct pt_regs. */
struct registers registers__of(const void *saved);

/* A return address without the signature that pointer authentication may have given it. */
u64 arch__return_address(u64 saved);

/* The caller's, if the function has not begun. `top` is the word at the stack pointer. */
struct registers registers__before_call(struct registers callee, u64 top);

/* The caller's, by the two words at the frame pointer. */
struct registers registers__by_frame(struct registers callee, const u64 words[2]);

/* NULL for a number that has none. */
const char *arch__syscall_name(u32 number);

/* Both do nothing. A uprobe on the first takes one trap, and on the second two. */
void arch__emulated(void);
void arch__stepped(void);
