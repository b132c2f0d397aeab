/* SPDX-License-Identifier: MIT */
/*
 * The stack of every thread of a running process. Each stack is read while its thread is off its
 * CPU, so its frames were there together; different threads are read at different moments.
 */
#pragma once

#include "base/intern.h"
#include "proc/blocked.h"
#include "python/dump/blocker.h"
#include "python/dump/held_locks.h"
#include "python/dump/source_frame.h"

enum stack_extent {
	STACK_WHOLE,
	STACK_INNER, /* the chain is too long or damaged, so outer frames are missing */
	STACK_OUTER, /* the thread never held still: these are the frames that stayed in place */
};

struct thread_snapshot {
	u32 tid;
	const char *name; /* NULL if Python has none for it */
	const char *task; /* the asyncio task that it runs, or NULL */
	char state;	  /* as in /proc */
	bool runs_python;
	bool holds_gil;
	enum stack_extent extent;
	source_frame_list stack;
	const char *no_native; /* why native frames were asked for in vain, or NULL */

	u64 switches; /* as it was read */
	bool is_blocked;
	struct blocked_call call;
	struct blocker blocker; /* at first only for a futex; hang__explain() adds the rest */
	lock_key_list held;
};

/* Reads more of a thread in the same pause as its frames. */
struct thread_visitor {
	/* Called at each attempt, of which the last counts. False asks for another. */
	bool (*visit)(struct thread_visitor *self, struct remote *remote,
		      const struct thread_snapshot *thread);
	/* `settled`: the thread did hold still during the last visit. */
	void (*finish)(struct thread_visitor *self, u32 pid, struct thread_snapshot *thread,
		       bool settled);
};

/* Zeroed, it is empty. The caller may set the first two. */
struct process_snapshot {
	struct frame_details details;
	struct thread_visitor *visitor;

	const struct py_process *process;
	VEC(struct thread_snapshot) threads;
	struct intern strings;
};

int process_snapshot__take(struct process_snapshot *snapshot, const struct py_process *process);
void process_snapshot__free(struct process_snapshot *snapshot);
