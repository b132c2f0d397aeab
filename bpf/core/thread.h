/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The state kept for each thread of a Python process.
 *
 * Most functions are global, so that the verifier checks each once and not at every
 * call. It then cannot know that their pointer arguments are not NULL; hence their first lines.
 */
#pragma once

#include "core/maps.h"

/* For the running thread. */
int thread__create(void);

/* Renews its copy of the image. */
int thread__refresh(struct thread *thread);

/* Any task's state, if it has some. `id` is the kernel's, not a namespace's. */
static __always_inline struct thread *thread__of(__u32 id)
{
	return stopped ? NULL : bpf_map_lookup_elem(&threads, &id);
}

/* The running thread's state, if it has some already. */
static __always_inline struct thread *thread__if_known(void)
{
	return thread__of(bpf_get_current_task_btf()->pid);
}

/* The running thread, if it belongs to a Python process that is traced. */
static __always_inline struct thread *thread__current(void)
{
	__u32 id = bpf_get_current_task_btf()->pid; /* which newer kernels inline */
	struct thread *thread;

	if (stopped)
		return NULL;
	thread = bpf_map_lookup_elem(&threads, &id);
	if (!thread && !thread__create())
		thread = bpf_map_lookup_elem(&threads, &id);
	if (thread && thread->epoch != epoch)
		thread__refresh(thread);
	return thread;
}

/* The same for a uprobe, which counts only if its lane does. */
static __always_inline struct thread *thread__at_probe(union cookie cookie)
{
	struct thread *thread = thread__current();

	return thread && thread->image.lanes & cookie.lane ? thread : NULL;
}

/* The same for a probe that must not count twice. */
static __always_inline struct thread *thread__at_probe_once(union cookie cookie)
{
	struct thread *thread = thread__at_probe(cookie);

	return thread && (cookie.lane == LANE_BRIDGE || !(thread->image.lanes & LANE_BRIDGE))
		       ? thread
		       : NULL;
}
