/* SPDX-License-Identifier: MIT */
/* The asyncio tasks and the greenlets of a process that have not ended. */
#pragma once

#include "base/intern.h"
#include "python/dump/source_frame.h"

struct task_snapshot {
	u64 address;
	bool is_greenlet;
	const char *name;
	const char *state; /* "suspended"; a task also "ready" or "running" */
	source_frame_list stack;
	bool is_cut; /* outer frames are missing */

	u64 future;	    /* that a task awaits, or 0 */
	const char *awaits; /* the name of that task, or else of the future's type */
	bool awaits_task;
	bool is_forsaken;	/* nothing else refers to that future, so nothing can set it */
	VEC(size_t) awaited_by; /* indices into the list */
};

/* Zeroed, it is empty. The caller may set `details`. */
struct task_list {
	struct frame_details details;

	VEC(struct task_snapshot) all;
	VEC(const char *) notes; /* on what could not be listed */
	struct intern strings;
};

/* The process runs on, so each is read at a moment of its own. */
int task_list__take(struct task_list *list, const struct py_process *process);
void task_list__free(struct task_list *list);
