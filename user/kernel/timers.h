/* SPDX-License-Identifier: MIT */
/* The timers that drive sampling: a perf event on each CPU. */
#pragma once

#include "kernel/uprobes.h"

/* Returns the descriptor of a timer that is not yet running; -ENODEV if the CPU is offline. */
int timer__open(int cpu, u32 hz);

int timers__start(struct bpf_program *program, u32 hz, link_list *links);
