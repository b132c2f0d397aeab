/* SPDX-License-Identifier: MIT */
/*
 * The timers that drive sampling: a perf event on each CPU.
 *
 * A fixed period would meet periodic work at the same phase each time. So a thread sets another,
 * at random, for each round of about half a second. It also follows the CPUs that come and go, and
 * stays below the rate at which the kernel would throttle the timers.
 */
#pragma once

#include <linux/types.h>

#include "base/base.h"

struct bpf_program;
struct timers;

/* Returns the descriptor of a timer that is not yet running; -ENODEV if the CPU is offline. */
int timer__open(int cpu, u64 period_ns);

struct timers_opts {
	struct bpf_program *program;
	u32 hz;			   /* on average */
	volatile __u64 *weight_ns; /* is kept at the time that one tick stands for */
	__u64 *counters;	   /* by enum counter */
};

int timers__start(const struct timers_opts *opts, struct timers **result);
void timers__free(struct timers *timers);
