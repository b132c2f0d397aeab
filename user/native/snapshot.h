/* SPDX-License-Identifier: MIT */
/* The registers of a thread and copies of its stack, from which it can be unwound at any time. */
#pragma once

#include <asm/ptrace.h>

#include "base/reader.h"
#include "base/vec.h"

/* DWARF's numbers, on x86-64. */
enum {
	REGISTER_FRAME = 6,
	REGISTER_STACK = 7,
	REGISTER_PC = 16,
	NR_REGISTERS,
};

struct registers {
	u64 value[NR_REGISTERS];
};

static inline struct registers registers__of(const struct pt_regs *regs)
{
	return (struct registers){ { regs->rax, regs->rdx, regs->rcx, regs->rbx, regs->rsi,
				     regs->rdi, regs->rbp, regs->rsp, regs->r8, regs->r9, regs->r10,
				     regs->r11, regs->r12, regs->r13, regs->r14, regs->r15,
				     regs->rip } };
}

struct memory_copy {
	u64 address;
	const void *bytes;
	size_t size;
};

struct snapshot {
	struct registers registers;
	VEC(struct memory_copy) memory;
};

/* False if that word was not copied. */
static inline bool snapshot__read(const struct snapshot *snapshot, u64 address, u64 *word)
{
	vec__for_each(&snapshot->memory, copy) {
		struct reader bytes = reader__of(copy->bytes, copy->size);

		reader__bytes(&bytes, address - copy->address);
		if (reader__left(&bytes) >= sizeof(*word)) {
			*word = reader__u64(&bytes);
			return true;
		}
	}
	return false;
}
