// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/thread.h"

#include "core/process.h"

/* Too big for the stack. */
static const struct shadow blank;

/* Without a probe on the loader, more executable memory is the sign that libraries have come. */
static __always_inline void watch_mappings(struct process *process, const struct who *who)
{
	__u64 pages = current->mm->exec_vm;
	struct notification notification = { .kind = NOTIFICATION_MAPPED, .who = *who };

	if (pages != process->code_pages && !notification__send(&notification))
		process->code_pages = pages;
}

__noinline int thread__refresh(struct thread *thread)
{
	struct image *image;
	__u32 number;

	if (!thread)
		return -EINVAL;
	number = thread->who.image;
	thread->epoch = epoch;
	image = bpf_map_lookup_elem(&images, &number);
	if (image)
		thread->image = *image;
	return 0;
}

__noinline int thread__create(void)
{
	__u32 id = bpf_get_current_pid_tgid();
	struct process *process;
	struct thread *thread;
	struct who who = {};

	/* The thread's state was freed when it began to exit. */
	if (current->flags & (PF_EXITING | PF_KTHREAD))
		return -ENOENT;
	process = process__current(&who);
	if (!process)
		return -ENOENT;
	if (!bpf_map_lookup_elem(&images, &who.image)) {
		if (!config.holds)
			watch_mappings(process, &who);
		return -ENOENT;
	}

	/* A program that interrupts this one may get there first, with the same result. */
	bpf_map_update_elem(&threads, &id, &blank, BPF_NOEXIST);
	thread = bpf_map_lookup_elem(&threads, &id);
	if (!thread) {
		count(COUNT_THREADS_FULL);
		return -ENOSPC;
	}
	thread->who = who;
	if (config.exact)
		((struct shadow *)thread)->call_stack.id = who.tid;
	return thread__refresh(thread);
}
