/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The state kept for each thread of a Python process.
 *
 * Functions are mostly global, so that the verifier checks each once and not at every call. It
 * then cannot know that their pointer arguments are not NULL; hence their first lines.
 */
#pragma once

#include "core/maps.h"
#include "shadow_state.h"

/* A value is a struct thread, and where calls are probed the rest of a struct shadow. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, MAX_THREADS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct shadow));
} threads __weak SEC(".maps");

/*
 * Gives a source a `struct name` of its own for each task, which exec clears and exit frees.
 * name__of() returns NULL if there is none. Before Linux 6.4 `create` calls the kernel's allocator,
 * which a program that runs inside the scheduler must not.
 */
#define TASK_STATE(name)                                                                      \
	struct name##_slot {                                                                  \
		__u32 image;                                                                  \
		struct name state;                                                            \
	};                                                                                    \
	struct {                                                                              \
		__uint(type, BPF_MAP_TYPE_TASK_STORAGE);                                      \
		__uint(map_flags, BPF_F_NO_PREALLOC);                                         \
		__type(key, int);                                                             \
		__type(value, struct name##_slot);                                            \
	} name##s __weak SEC(".maps");                                                        \
	static __always_inline struct name *name##__of(const struct thread *thread,           \
						       struct task_struct *task, bool create) \
	{                                                                                     \
		struct name##_slot *slot =                                                    \
			thread ? bpf_task_storage_get(&name##s, task, NULL, create) : NULL;   \
		if (thread && create && !slot)                                                \
			count(COUNT_THREADS_FULL);                                            \
		if (slot && slot->image != thread->who.image)                                 \
			*slot = (struct name##_slot){ thread->who.image };                    \
		return slot ? &slot->state : NULL;                                            \
	}

/* For the running thread. */
int thread__create(void);

/* For the struct task_struct at this address, if it has not run since its process was found. */
int thread__create_sleeper(__u64 address, bool waking);

/* Renews its copy of the image. */
int thread__refresh(struct thread *thread);

/* Any task's state, if it has some. `id` is the kernel's, not a namespace's. */
static __always_inline struct thread *thread__of(__u32 id)
{
	return stopped ? NULL : bpf_map_lookup_elem(&threads, &id);
}

/*
 * The same for a task that is about to run, perhaps for the first time in the capture. One
 * interrupt can wake more than the kernel has memory ready for; their switches then try again.
 */
static __always_inline struct thread *thread__waking(struct task_struct *task, bool waking)
{
	__u32 id = BPF_CORE_READ(task, pid);
	struct thread *thread = thread__of(id);

	if (!thread && id && config.finds_sleepers && !stopped &&
	    !thread__create_sleeper((__u64)task, waking))
		thread = thread__of(id);
	return thread;
}

/* The running thread's state, if it has some already. */
static __always_inline struct thread *thread__if_known(void)
{
	return thread__of(current->pid);
}

/* The running thread, if it belongs to a Python process that is traced. */
static __always_inline struct thread *thread__current(void)
{
	__u32 id = current->pid; /* which newer kernels inline */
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

/* The same for a uprobe, which counts only if it is of the current generation. */
static __always_inline struct thread *thread__at_probe(union cookie cookie)
{
	struct thread *thread = cookie.generation ? thread__current() : NULL;

	return thread && thread->image.generation == cookie.generation ? thread : NULL;
}
