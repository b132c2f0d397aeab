/* SPDX-License-Identifier: MIT */
/*
 * The registers with which one thread last left its CPU, by a perf event. /proc has them only for a
 * thread that sleeps.
 */
#pragma once

#include "arch/arch.h"

/* Zeroed, it is closed. */
struct switch_sampler {
	void *ring;
};

int switch_sampler__open(struct switch_sampler *sampler, u32 tid);

/* False if the thread has not left a CPU since the opening. It must not be on one. */
bool switch_sampler__read(const struct switch_sampler *sampler, struct registers *registers);

void switch_sampler__close(struct switch_sampler *sampler);
