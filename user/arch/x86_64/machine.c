// SPDX-License-Identifier: MIT
#include <asm/ptrace.h>

#include "arch/arch.h"

/* The kernel emulates a nop, and steps over a return. */
__asm__(".pushsection .text\n"
	".globl arch__emulated, arch__stepped\n"
	"arch__emulated: nop; ret\n"
	"arch__stepped: ret\n"
	".popsection");

struct registers registers__of(const void *saved)
{
	const struct pt_regs *regs = saved;

	_Static_assert(sizeof(*regs) == ARCH_SAVED_WORDS * sizeof(u64), "its size is misstated");
	return (struct registers){ { regs->rax, regs->rdx, regs->rcx, regs->rbx, regs->rsi,
				     regs->rdi, regs->rbp, regs->rsp, regs->r8, regs->r9, regs->r10,
				     regs->r11, regs->r12, regs->r13, regs->r14, regs->r15,
				     regs->rip } };
}

struct registers registers__before_call(struct registers callee, u64 top)
{
	callee.value[REGISTER_PC] = top;
	callee.value[REGISTER_STACK] += sizeof(top);
	return callee;
}

struct registers registers__by_frame(struct registers callee, const u64 words[2])
{
	callee.value[REGISTER_STACK] = callee.value[REGISTER_FRAME] + sizeof(u64);
	callee.value[REGISTER_FRAME] = words[0];
	return registers__before_call(callee, words[1]);
}

u64 arch__return_address(u64 saved)
{
	return saved;
}
