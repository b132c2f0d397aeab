/* SPDX-License-Identifier: MIT */
/*
 * The stack of every thread of a running process. Each stack is read while its thread is off its
 * CPU, so its frames were there together; different threads are read at different moments.
 */
#pragma once

#include "base/intern.h"
#include "python/live/live.h"

struct source_frame {
	const char *function; /* as shown */
	const char *file;
	u32 line; /* 0 if not known */
	argument_list arguments;
};

enum stack_extent {
	STACK_WHOLE,
	STACK_INNER, /* the chain is too long or damaged, so outer frames are missing */
	STACK_OUTER, /* the thread never held still: these are the frames that stayed in place */
};

struct thread_snapshot {
	u32 tid;
	const char *name; /* NULL if Python has none for it */
	const char *task; /* the asyncio task that it runs, or NULL */
	const char *state;
	bool runs_python;
	bool holds_gil;
	enum stack_extent extent;
	VEC(struct source_frame) stack; /* outermost first */
};

/* Zeroed, it is empty. */
struct process_snapshot {
	bool with_arguments; /* for the caller to set */

	VEC(struct thread_snapshot) threads;
	struct intern strings;
};

int process_snapshot__take(struct process_snapshot *snapshot, const struct py_process *process);
void process_snapshot__free(struct process_snapshot *snapshot);
