// SPDX-License-Identifier: MIT
#include "arch/unwind.h"

#include <asm/perf_regs.h>

u64 arch__sampled_registers(void)
{
	return 1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_LR | 1ULL << PERF_REG_ARM64_SP |
	       1ULL << PERF_REG_ARM64_PC;
}

struct registers registers__of_sample(const u64 words[NR_SAMPLED_REGISTERS])
{
	return (struct registers){ { [REGISTER_FRAME] = words[0],
				     [REGISTER_RETURN] = words[1],
				     [REGISTER_STACK] = words[2],
				     [REGISTER_PC] = words[3] } };
}

/* The frame pointer may lie anywhere in the frame, and is mostly at its bottom. */
u64 arch__frame_size(struct reader code)
{
	return 0;
}
