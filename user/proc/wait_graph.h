/* SPDX-License-Identifier: MIT */
/*
 * Who can end whose wait. A thread goes on if any one of its releasers acts, and a process acts if
 * any of its threads does. So threads are deadlocked if all that they can reach leads back to them.
 *
 * Nothing is stopped, so each thread's context switches are counted as it joins the graph. If it is
 * asleep later with the same count, all that was read in between was read during that one sleep.
 */
#pragma once

#include "base/hashmap.h"
#include "proc/proc.h"

struct wait_node;
typedef VEC(struct wait_node *) wait_node_list;

struct wait_node {
	u32 pid, tid; /* a tid of 0 stands for the process, whose releasers are its threads */
	u64 switches;
	wait_node_list releasers; /* none if it runs, or its wait can end in any other way */
	bool polls;		  /* it wakes now and then, only to wait again */
	void *data;

	bool is_stuck;
	size_t reach, mark;
};

/* Zeroed, it is empty. */
struct wait_graph {
	wait_node_list nodes; /* in the order they came */
	struct hashmap by_id;
	size_t marks;
};

/* NULL if it has not been added. */
struct wait_node *wait_graph__find(const struct wait_graph *graph, u32 pid, u32 tid);

/* These add what is missing. A process comes with its threads. */
struct wait_node *wait_graph__process(struct wait_graph *graph, u32 pid);
struct wait_node *wait_graph__thread(struct wait_graph *graph, u32 pid, u32 tid);

/* Lists the threads of a process anew. */
void wait_graph__list_threads(struct wait_graph *graph, struct wait_node *process);

bool wait_node__slept_through(const struct wait_node *thread);

/* Sets `is_stuck` for the nodes that reach none that can act, and returns whether there are any. */
bool wait_graph__find_stuck(struct wait_graph *graph);

/*
 * Appends the threads of the next deadlock, from a cursor of 0. Those that only wait for one are no
 * part of it.
 */
bool wait_graph__next_deadlock(struct wait_graph *graph, size_t *cursor, wait_node_list *threads);

void wait_graph__free(struct wait_graph *graph);
