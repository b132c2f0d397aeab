// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Holds a process, for as long as it takes user space to put probes in its way: before it forks,
 * and when the loader has mapped its libraries.
 *
 * The thread waits inside the probe. Unlike a stop signal or ptrace, that cannot be seen by the
 * process or its parent, and it ends by itself whatever becomes of the tracer.
 */
#include "core/process.h"
#include "core/thread.h"

#define MAX_SPINS (1 << 23) /* bpf_loop() allows no more */

volatile __u32 released[NR_TICKETS];
static __u32 last_ticket;

struct hold {
	__u64 deadline, readable;
	__u32 ticket;
};

static long spin(__u32 index, struct hold *hold)
{
	char byte;

	if (released[hold->ticket % NR_TICKETS] == hold->ticket || tracer_away || stopped)
		return 1;
	if (bpf_ktime_get_ns() > hold->deadline) {
		/* The tracer may be stopped. Nobody else waits for it until it shows life. */
		tracer_away = true;
		count(COUNT_HOLD_TIMED_OUT);
		return 1;
	}

	/*
	 * BPF cannot sleep on purpose, but this helper takes the mmap lock and so offers the CPU.
	 * On a kernel without preemption, attaching would otherwise wait for this loop to end.
	 */
	for (int i = 0; i < 4; i++)
		bpf_copy_from_user_task(&byte, sizeof(byte), (const void *)hold->readable, current,
					0);
	return 0;
}

static __always_inline void hold(struct pt_regs *regs, struct notification *notification)
{
	struct hold hold = { .readable = PT_REGS_SP(regs), .ticket = next_number(&last_ticket) };
	struct thread *thread = thread__current();

	notification->ticket = tracer_away ? 0 : hold.ticket;
	if (notification__send(notification))
		return;
	hold.deadline = notification->ts + MAX_HOLD_NS;
	if (thread)
		thread->held = true;
	repeat(MAX_SPINS, spin, &hold, deadline);
	if (thread)
		thread->held = false;
}

SEC("uprobe.s")
int on_libc_fork(struct pt_regs *regs)
{
	struct notification notification = { .kind = NOTIFICATION_FORKING };

	if (!stopped && process__current(&notification.who))
		hold(regs, &notification);
	return 0;
}

/* This fires in every process that uses the loader, twice for each exec or dlopen(). */
SEC("uprobe.s")
int on_loader(struct pt_regs *regs)
{
	struct notification notification = { .kind = NOTIFICATION_MAPPED };
	struct process *process = stopped ? NULL : process__current(&notification.who);
	__u64 pages = current->mm->exec_vm;
	struct image *image;

	if (!process || pages == process->code_pages)
		return 0;
	process->code_pages = pages;
	image = bpf_map_lookup_elem(&images, &notification.who.image);
	if (!image || image->wants_libraries)
		hold(regs, &notification);
	return 0;
}
