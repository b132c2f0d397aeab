/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a capture asks of the BPF programs. It is fixed before loading, so unused code is dropped.
 */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#include <stdbool.h>
#endif

#include "syscalls.h"

enum scope {
	SCOPE_TREE, /* processes that user space has named, and their descendants */
	SCOPE_ALL,
	SCOPE_CGROUP,
};

struct config {
	__u32 pid_namespace; /* the inode of the tracer's */
	__u32 tracer_pid;
	__u64 cgroup; /* its id */
	__u8 scope;
	bool follow;
	bool holds; /* the loader is probed; otherwise new mappings are found by their size */

	bool exact; /* there is a shadow stack, for one of the next three */
	bool emits_calls, aggregate, watch;
	bool patch, batches; /* with the first alone, the shadow stack has only watched frames */
	bool per_thread;
	bool objects;	      /* are read: for the next, or for the messages of exceptions */
	bool values;	      /* of some calls are read; see value_plan.h */
	bool reads_at_return; /* or judges there */
	bool estimates;	      /* evidence is gathered beside the calls */
	bool samples, stalls;
	bool sched, idle;
	bool sparing;	     /* no stack is walked at each context switch */
	bool finds_sleepers; /* threads that were off the CPU when their process was found */
	bool gil;
	bool foreign; /* calls to functions that are not written in Python */
	bool native_stacks;
	bool stacks; /* so line tables are needed */

	bool filtered; /* one of the next four is in use */
	bool has_patterns, has_only;
	__u32 focus; /* with batches and -F, the value of that mark; see bpf/calls/focus.h */
	__u32 max_depth;
	__u64 min_duration_ns;

	struct syscall_traits syscall[NR_SYSCALLS];
};

#define PATTERN_WORDS 4
#define PATTERN_LISTS 8

/*
 * Several lists of patterns as one automaton, with a bit for each position in each pattern.
 * A character moves a bit on if `takes` has the next position, and keeps it if it is in `loops`.
 */
struct patterns {
	__u64 takes[128][PATTERN_WORDS];
	__u64 starts[PATTERN_WORDS], loops[PATTERN_WORDS];
	__u64 in_main[PATTERN_WORDS]; /* positions after a leading "__main__." */
	__u64 finals[PATTERN_LISTS][PATTERN_WORDS];
};

enum automaton {
	AUTOMATON_FILTERS, /* its lists are those of -F, -N and -H */
	AUTOMATON_READINGS,
	NR_AUTOMATA,
};
