/* SPDX-License-Identifier: MIT */
/*
 * Joins the waits of the threads of some processes, and of whatever other processes they lead to.
 * A holder is named, and a deadlock reported, only if the waiters slept through all the reading.
 */
#pragma once

#include "proc/wait_graph.h"
#include "python/dump/snapshot.h"

/* The `data` of a thread's node. */
struct waiter {
	u32 pid;
	struct thread_snapshot *thread;
	struct process_snapshot *process; /* NULL if it is not being dumped */
	bool is_deadlocked;
};

typedef VEC(const struct waiter *) waiter_list;

/* Zeroed, it is empty. */
struct hang {
	VEC(waiter_list) deadlocks;

	struct wait_graph graph;
	VEC(struct process_snapshot *) snapshots;
	struct intern strings;
};

/* For each process, before the first snapshot is taken. */
void hang__expect(struct hang *hang, u32 pid);

/* The snapshot must outlive it. */
void hang__add(struct hang *hang, struct process_snapshot *snapshot);

/* Completes the blockers of the snapshots' threads, and finds the deadlocks. */
void hang__explain(struct hang *hang);

/* NULL if no snapshot has the thread, and no wait led to it. */
const struct waiter *hang__waiter(const struct hang *hang, u32 pid, u32 tid);

void hang__free(struct hang *hang);
