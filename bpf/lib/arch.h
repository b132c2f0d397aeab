/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* All that the BPF programs know about x86-64. */
#pragma once

#include "lib/maps.h"

#define PAGE_SIZE 4096

/* Register number `index`, counted in words from the start of struct pt_regs. */
static __always_inline __u64 arch__register(const struct pt_regs *regs, __u8 index)
{
	/* The verifier allows only constant offsets into a context. */
#define WORD(n)                                            \
	case n:                                            \
		value = ((const volatile __u64 *)regs)[n]; \
		barrier_var(value);                        \
		return value
	__u64 value;

	switch (index) {
		WORD(0);
		WORD(1);
		WORD(2);
		WORD(3);
		WORD(4);
		WORD(5);
		WORD(6);
		WORD(7);
		WORD(8);
		WORD(9);
		WORD(10);
		WORD(11);
		WORD(12);
		WORD(13);
		WORD(14);
	default:
		return 0;
	}
#undef WORD
}

/* What pthread_self() gives in the running thread, with glibc and with musl. */
static __always_inline __u64 arch__pthread_self(void)
{
	return bpf_get_current_task_btf()->thread.fsbase;
}

/* What the running thread's registers were when it last left user mode. */
static __always_inline const struct pt_regs *arch__user_registers(void)
{
	return (const void *)bpf_task_pt_regs(bpf_get_current_task_btf());
}
