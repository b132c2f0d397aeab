// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/thread.h"

#include "core/process.h"
#include "records/sched.h"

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

static __always_inline struct thread *add_thread(__u32 id, const struct who *who, bool waking)
{
	struct thread *thread;

	/* A program that interrupts this one may get there first, with the same result. */
	bpf_map_update_elem(&threads, &id, &blank, BPF_NOEXIST);
	thread = bpf_map_lookup_elem(&threads, &id);
	if (!thread) {
		count(waking ? COUNT_WAKING_UNSEEN : COUNT_THREADS_FULL);
		return NULL;
	}
	thread->who = *who;
	if (config.exact)
		((struct shadow *)thread)->call_stack.id = who->tid;
	thread__refresh(thread);
	return thread;
}

__noinline int thread__create(void)
{
	struct process *process;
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
	return add_thread(bpf_get_current_pid_tgid(), &who, false) ? 0 : -ENOSPC;
}

__noinline int thread__create_sleeper(__u64 address, bool waking)
{
	struct task_struct *task = (struct task_struct *)address;
	struct who who = { task__pid(task) };
	struct process *process = bpf_map_lookup_elem(&processes, &who.pid);
	struct thread *thread;
	struct image *image;

	if (!process)
		return -ENOENT;
	who.image = process->image;
	image = bpf_map_lookup_elem(&images, &who.image);
	if (!image || BPF_CORE_READ(task, start_time) >= image->found_ns ||
	    BPF_CORE_READ(task, flags) & PF_EXITING)
		return -ENOENT;
	who.tid = task__tid(task);
	thread = add_thread(BPF_CORE_READ(task, pid), &who, waking);
	if (!thread)
		return -ENOSPC;
	thread->off_cpu = OFF_UNSEEN;
	thread->sched_shown = config.sched;
	thread->syscall_start_ns = image->found_ns;
	return 0;
}
