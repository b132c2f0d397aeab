/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* All that the BPF programs know about x86-64. */
#pragma once

/* Part of the user-space ABI, so never relocated. */
struct pt_regs {
	unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	unsigned long orig_ax, ip, cs, flags, sp, ss;
};

struct thread_struct {
	unsigned long fsbase;
} __attribute__((preserve_access_index));

#include <vmlinux.h>

#include <bpf/bpf_helpers.h>

#define PAGE_SIZE	     4096ULL /* the smallest that there is */
#define NR_DEBUG_REGISTERS   4
#define NR_GENERAL_REGISTERS 15 /* the first words of struct pt_regs */
#define STACK_REGISTER	     31 /* as user/arch/insn.h has it */

/* The tracepoints of a page fault, which take its address, the registers and an error code. */
#define USER_FAULT   "tp_btf/page_fault_user"
#define KERNEL_FAULT "tp_btf/page_fault_kernel"
#define FAULT_WRITE  2 /* in the error code */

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
	case STACK_REGISTER:
		value = ((const volatile struct pt_regs *)regs)->sp;
		barrier_var(value);
		return value;
	default:
		return 0;
	}
#undef WORD
}

/* The low bits of a register that no emulated instruction changes. `index` is a constant. */
static __always_inline __u16 arch__general_register(const struct pt_regs *regs, __u32 index)
{
	return (__u16)((const volatile __u64 *)regs)[index];
}

static __always_inline bool arch__in_kernel(const struct pt_regs *regs)
{
	return !(regs->cs & 3);
}

/* As for a probed instruction that the kernel does not emulate. */
static __always_inline bool arch__is_stepping(const struct pt_regs *saved)
{
	return saved->flags & 1 << 8;
}

/* Whether a breakpoint took the thread into the kernel, which soon moves it back onto that. */
static __always_inline bool arch__hit_breakpoint(const struct pt_regs *saved)
{
	__u8 around[2];

	bpf_probe_read_user(around, sizeof(around), (const void *)saved->ip - 1);
	return around[0] == 0xcc || around[1] == 0xcc;
}

/* Alike at a call and at the entry of what it calls, where the return address has been pushed. */
static __always_inline __u64 arch__call_stack_pointer(const struct pt_regs *regs)
{
	return (regs->sp + 8) & -16;
}

/* Of the stack pointer at a function's entry or exit: a number below that at its call. */
static __always_inline __u64 arch__callee_depth(__u64 stack_pointer)
{
	return stack_pointer;
}

/* Near the running thread's descriptor. */
static __always_inline __u64 arch__thread_pointer(void)
{
	return bpf_get_current_task_btf()->thread.fsbase;
}

/* Whether this is what pthread_self() gives in the running thread, with glibc and with musl. */
static __always_inline bool arch__is_pthread_self(__u64 id)
{
	return id == arch__thread_pointer();
}

/* What the running thread's registers were when it last left user mode. */
static __always_inline const struct pt_regs *arch__user_registers(void)
{
	return (const void *)bpf_task_pt_regs(bpf_get_current_task_btf());
}

/* The system call that the registers were saved for; negative after a fault or an interrupt. */
static __always_inline __s64 arch__syscall(const struct pt_regs *saved)
{
	return (__s64)saved->orig_ax;
}

/* Its argument number `index`, from 0. They are all still there when it returns. */
static __always_inline __u64 arch__syscall_argument(const struct pt_regs *saved, __u8 index)
{
	switch (index) {
	case 0:
		return arch__register(saved, offsetof(struct pt_regs, di) / 8);
	case 1:
		return arch__register(saved, offsetof(struct pt_regs, si) / 8);
	case 2:
		return arch__register(saved, offsetof(struct pt_regs, dx) / 8);
	case 3:
		return arch__register(saved, offsetof(struct pt_regs, r10) / 8);
	default:
		return arch__register(saved, offsetof(struct pt_regs, r8) / 8);
	}
}

/* See user/arch/x86_64/stubs.S. False for the gate's real use. */
static __always_inline bool arch__gate_call(const struct pt_regs *regs, struct gate_call *call)
{
	*call = (struct gate_call){ regs->di, regs->si, regs->r9, regs->r10, regs->dx };
	return regs->cx == regs->ip;
}

/* What a register held as the stub began, which has saved some since. For a program that may sleep.
 */
static __always_inline __u64 arch__register_at_stub(const struct pt_regs *regs, __u8 index)
{
	enum {
		FIRST_SAVED = 7,
		LAST_SAVED = 14,
		STUB_FRAME = 11 * 8 + 128
	};
	/* A digit for each from r10 to rdi, lowest first: how many words up the stack it is. */
	__u64 place = 0x94657321 >> (index - FIRST_SAVED) * 4 & 15, value;

	if (index < FIRST_SAVED || index > LAST_SAVED)
		return arch__register(regs, index) + (index == STACK_REGISTER ? STUB_FRAME : 0);
	bpf_copy_from_user(&value, sizeof(value), (const __u64 *)regs->sp + place);
	return value;
}

/* Whether the thread could no longer read the cycle counter after this system call. */
static __always_inline bool arch__gives_up_cycles(bool is_prctl, const struct pt_regs *regs)
{
	enum {
		SYS_PRCTL = 157,
		SYS_SECCOMP = 317,
		SET_SECCOMP = 22,
		SET_TSC = 26,
		STRICT = 1
	};
	int first = (int)regs->di, second = (int)regs->si, third = (int)regs->dx;

	if (!is_prctl && first != SYS_PRCTL)
		return first == SYS_SECCOMP && !second;
	if (!is_prctl) {
		first = second;
		second = third;
	}
	return first == SET_TSC || (first == SET_SECCOMP && second == STRICT);
}
