/* SPDX-License-Identifier: MIT */
/* What /proc says about one thread, and how to look at a thread while it is off its CPU. */
#pragma once

#include <sched.h>

#include "base/base.h"

/* The id by which the thread knows itself in a nested PID namespace; 0 if it is gone. */
u32 thread__inner_id(u32 pid, u32 tid);

/* How often it has left a CPU. */
u64 thread__count_switches(u32 pid, u32 tid);

/*
 * Proves that a thread did not run between two moments, without stopping it. One that sleeps needs
 * nothing. For one that runs, the caller moves to its CPU and takes a turn there as any task might.
 */
struct lull {
	u32 pid, tid;
	char state; /* as in /proc; 0 once the thread is gone */
	int cpu;
	u64 switches;
	bool moved;
	cpu_set_t home;
};

/* False if the thread is running elsewhere. Another try is then likely to succeed. */
bool lull__begin(struct lull *lull);
/* True if the thread has not run since lull__begin(). */
bool lull__lasted(struct lull *lull);
/* Brings `state` up to date, and returns it. */
char lull__state(struct lull *lull);
/* Gives the caller its CPUs back. */
void lull__leave(struct lull *lull);

/* "running", "sleeping", ... */
const char *thread__state_name(char state);
