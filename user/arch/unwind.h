/* SPDX-License-Identifier: MIT */
/* For unwinding a thread of which no BPF program has saved the registers. */
#pragma once

#include "arch/insn.h"

/* What perf is to sample: the stack pointer, the frame pointer, the pc, any link register. */
u64 arch__sampled_registers(void);
struct registers registers__of_sample(const u64 words[NR_SAMPLED_REGISTERS]);

/* How far below its frame pointer the function that begins with this code has its stack, at least.
 */
u64 arch__frame_size(struct reader code);
