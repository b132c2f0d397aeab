/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* All that the BPF programs know about arm64. x86_64/cpu.h says what each name means. */
#pragma once

/* Part of the user-space ABI, so never relocated. libbpf goes by the first name. */
struct user_pt_regs {
	unsigned long regs[31], sp, pc, pstate;
};

struct pt_regs {
	struct user_pt_regs user;
};

/* What the kernel's own has besides. */
struct pt_regs___whole {
	unsigned long long orig_x0;
	int syscallno;
} __attribute__((preserve_access_index));

struct thread_struct {
	struct {
		unsigned long tp_value;
	} __attribute__((preserve_access_index)) uw;
} __attribute__((preserve_access_index));

#include <vmlinux.h>

#include <bpf/bpf_helpers.h>

#define PAGE_SIZE	   4096ULL
#define NR_DEBUG_REGISTERS 1 /* none is used; see user/arch/aarch64/machine.h */

/* Each stands for two, of x0 to x29. */
#define NR_GENERAL_REGISTERS 15

static __always_inline __u64 arch__register(const struct pt_regs *regs, __u8 index)
{
	/* The verifier allows only constant offsets into a context. */
#define WORD(n)                                            \
	case n:                                            \
		value = ((const volatile __u64 *)regs)[n]; \
		barrier_var(value);                        \
		return value
#define FOUR_WORDS(n)  \
	WORD(n);       \
	WORD((n) + 1); \
	WORD((n) + 2); \
	WORD((n) + 3)
	__u64 value;

	switch (index) {
		FOUR_WORDS(0);
		FOUR_WORDS(4);
		FOUR_WORDS(8);
		FOUR_WORDS(12);
		FOUR_WORDS(16);
		FOUR_WORDS(20);
		FOUR_WORDS(24);
		FOUR_WORDS(28);
	default:
		return 0;
	}
#undef FOUR_WORDS
#undef WORD
}

static __always_inline __u16 arch__general_register(const struct pt_regs *regs, __u32 index)
{
	const volatile __u64 *words = (const volatile __u64 *)regs;

	return (__u16)(words[index] ^ words[index + NR_GENERAL_REGISTERS]);
}

static __always_inline bool arch__in_kernel(const struct pt_regs *regs)
{
	return ((const volatile struct user_pt_regs *)regs)->pstate & 0xf;
}

static __always_inline bool arch__is_stepping(const struct pt_regs *saved)
{
	return saved->user.pstate & 1 << 21;
}

static __always_inline bool arch__hit_breakpoint(const struct pt_regs *saved)
{
	__u32 word;

	bpf_probe_read_user(&word, sizeof(word), (const void *)saved->user.pc);
	return word == 0xd42000a0; /* brk #5 */
}

static __always_inline __u64 arch__call_stack_pointer(const struct pt_regs *regs)
{
	return regs->user.sp;
}

/* A call leaves the stack pointer alone, and that is always a multiple of 16. */
static __always_inline __u64 arch__callee_depth(__u64 stack_pointer)
{
	return stack_pointer - 8;
}

static __always_inline __u64 arch__thread_pointer(void)
{
	return bpf_get_current_task_btf()->thread.uw.tp_value;
}

/*
 * A thread's descriptor ends at the thread pointer, and its size is the C library's secret. The
 * main thread sets that register without the kernel, which learns of it at the next context switch;
 * but glibc has told it by then where in the descriptor the tid is.
 */
static __always_inline bool arch__is_pthread_self(__u64 id)
{
	enum {
		GLIBC_TID = 0xd0,
		MAX_DESCRIPTOR = 4096
	};

	return id && ((__u64)bpf_get_current_task_btf()->clear_child_tid - id == GLIBC_TID ||
		      arch__thread_pointer() - id < MAX_DESCRIPTOR);
}

static __always_inline const struct pt_regs *arch__user_registers(void)
{
	return (const void *)bpf_task_pt_regs(bpf_get_current_task_btf());
}

static __always_inline __s64 arch__syscall(const struct pt_regs *saved)
{
	return ((const struct pt_regs___whole *)saved)->syscallno;
}

/* The result replaces the first, of which the kernel keeps a copy. */
static __always_inline __u64 arch__syscall_argument(const struct pt_regs *saved, __u8 index)
{
	__u64 first = ((const struct pt_regs___whole *)saved)->orig_x0;

	barrier_var(first);
	switch (index) {
	case 0:
		return first;
	case 1:
		return arch__register(saved, 1);
	case 2:
		return arch__register(saved, 2);
	case 3:
		return arch__register(saved, 3);
	default:
		return arch__register(saved, 4);
	}
}

/* There are no stubs, so nothing passes the gate and nothing needs the cycle counter. */
static __always_inline bool arch__gate_call(const struct pt_regs *regs, struct gate_call *call)
{
	return false;
}

static __always_inline __u64 arch__register_at_stub(const struct pt_regs *regs, __u8 index)
{
	return 0;
}

static __always_inline bool arch__gives_up_cycles(bool is_prctl, const struct pt_regs *regs)
{
	return false;
}
