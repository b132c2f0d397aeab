// SPDX-License-Identifier: MIT
#include <asm/ptrace.h>

#include "arch/arch.h"

/* The kernel simulates a return, and steps over a move. */
__asm__(".pushsection .text\n"
	".balign 4\n"
	".globl arch__emulated, arch__stepped\n"
	"arch__emulated: ret\n"
	"arch__stepped: mov x0, x0; ret\n"
	".popsection");

struct registers registers__of(const void *saved)
{
	struct registers registers;

	_Static_assert(sizeof(struct user_pt_regs) == ARCH_SAVED_WORDS * sizeof(u64),
		       "its size is misstated");
	memcpy(&registers, saved, sizeof(registers));
	return registers;
}

/* XPACLRI knows which bits this kernel leaves to the signature. An older processor skips it. */
u64 arch__return_address(u64 saved)
{
	register u64 link __asm__("x30") = saved;

	__asm__("hint #7" : "+r"(link));
	return link;
}

struct registers registers__before_call(struct registers callee, u64 top)
{
	callee.value[REGISTER_PC] = arch__return_address(callee.value[REGISTER_RETURN]);
	return callee;
}

/*
 * The two words do not tell where their frame ends. gcc puts them at its bottom, so the caller's
 * begins at its own two; clang puts them at the top, and its rules go by the frame pointer.
 */
struct registers registers__by_frame(struct registers callee, const u64 words[2])
{
	callee.value[REGISTER_STACK] =
		MAX(words[0], callee.value[REGISTER_FRAME] + 2 * sizeof(u64));
	callee.value[REGISTER_FRAME] = words[0];
	callee.value[REGISTER_PC] = arch__return_address(words[1]);
	return callee;
}
