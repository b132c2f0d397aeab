/* SPDX-License-Identifier: MIT */
/* Keeps the scale by which the BPF programs turn the stubs' cycle counts into time. */
#pragma once

#include "kernel/programs.h"

/* The kernel's clock is steered, so the scale holds for about this long. */
#define CYCLES_UPDATE_NS (100 * NS_PER_MS)

/* Fails unless the kernel trusts the counter to be steady, and alike on all CPUs. */
int cycles__check(void);

void cycles__update(struct programs *programs);
