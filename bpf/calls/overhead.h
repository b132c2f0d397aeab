/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Gathers the evidence of include/evidence.h for the call on top of a shadow stack: into its node
 * where calls are aggregated, and otherwise as records. Only with config.estimates.
 */
#pragma once

#include "calls/call_stack.h"

/* For a probe: notes how a tick can tell that the thread has not yet moved on from this trap. */
static __always_inline void overhead__note_trap(struct shadow *shadow, const struct pt_regs *regs)
{
	if (!config.estimates)
		return;
#pragma unroll
	for (__u32 i = 0; i < NR_GENERAL_REGISTERS; i++)
		shadow->trap_registers[i] = arch__general_register(regs, i);
}

int overhead__tick(struct shadow *shadow, __u64 period_ns, bool in_kernel);

int overhead__end_batch(struct shadow *shadow);

/* The thread has left its CPU, and is back after `ns`. */
int overhead__begin_wait(struct shadow *shadow);
int overhead__end_wait(struct shadow *shadow, __u64 ns);
