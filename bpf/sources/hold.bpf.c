// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Holds a process, for as long as it takes user space to put probes in its way: a child as it
 * returns from fork(), and a program when the loader has mapped its libraries.
 *
 * The thread waits inside the probe. Unlike a stop signal or ptrace, that cannot be seen by the
 * process or its parent, and it ends by itself whatever becomes of the tracer.
 *
 * Old kernels run every uprobe under a mutex of the CPU. A thread that waits for it keeps its own
 * site locked, so the tracer cannot attach there, and the hold would wait for itself. There a hold
 * site has several probes, each of whose cookies says how many follow, and a hold takes a break by
 * going on to the next.
 */
#include "sources/hold.h"

#include "cookie.h"
#include "core/process.h"
#include "core/thread.h"

#define MAX_SPINS	     (1 << 23) /* bpf_loop() allows no more */
#define CLOCK_READS_PER_SPIN 64
#define OFFER_NS	     20000
#define STUCK_NS	     1000000
#define MAX_DOUBLINGS	     4

/* In contention_begin: a writer at a read-write semaphore. */
#define LCB_F_WRITE (1U << 2)

volatile __u32 released[NR_TICKETS], given_up[NR_TICKETS];
__u32 held_on_cpu[MAX_HOLDING_CPUS];
volatile bool tracer_away;
__u64 tracer_task;
static __u32 last_ticket;
static __u64 stuck_task, stuck_lock, stuck_ns; /* of the tracer, which waits to write */

struct wait {
	__u64 break_ns, deadline, readable, offer_ns;
	__u32 ticket;
};

/* By a signal, a debugger or the freezer of either kind of cgroup. */
static __always_inline bool tracer_is_stopped(void)
{
	struct task_struct *task = (void *)tracer_task;

	return BPF_CORE_READ(task, __state) & (__TASK_STOPPED | __TASK_TRACED | TASK_FROZEN) ||
	       BPF_CORE_READ(task, jobctl) & (JOBCTL_STOP_PENDING | JOBCTL_TRAP_FREEZE);
}

static __always_inline bool is_over(__u32 ticket)
{
	return hold__is_released(ticket) || tracer_away || stopped || tracer_is_stopped();
}

/*
 * BPF cannot sleep on purpose, but this helper takes the mmap lock and so offers the CPU. On a
 * kernel without preemption, attaching would otherwise wait for a hold to end. Attaching needs that
 * lock too, so a preemption must seldom find it taken.
 */
static __always_inline void offer_cpu(__u64 readable)
{
	char byte;

	bpf_copy_from_user_task(&byte, sizeof(byte), (const void *)readable, current, 0);
}

__noinline int hold__linger(__u64 readable, __u64 deadline)
{
	__u64 now = 0;

	for (int i = 0; i < CLOCK_READS_PER_SPIN; i++)
		now = bpf_ktime_get_ns();
	offer_cpu(readable);
	return now < deadline && !tracer_away && !tracer_is_stopped();
}

static long spin(__u32 index, struct wait *wait)
{
	__u64 now = bpf_ktime_get_ns();

	if (is_over(wait->ticket) || now > wait->deadline)
		return 1;
	if (stuck_task && now > stuck_ns + STUCK_NS && now > wait->break_ns)
		return 1;

	for (int i = 0; i < CLOCK_READS_PER_SPIN; i++)
		now = bpf_ktime_get_ns();
	if (now < wait->offer_ns)
		return 0;
	offer_cpu(wait->readable);
	wait->offer_ns = bpf_ktime_get_ns() + OFFER_NS;
	return 0;
}

/* A break is wasted unless the others have run since the last, so each comes later. */
static __always_inline __u64 time_to_break(union cookie cookie)
{
	__u32 taken = cookie.breaks - cookie.breaks_left;

	return cookie.breaks_left ? (__u64)STUCK_NS << MIN(taken, MAX_DOUBLINGS) : MAX_HOLD_NS;
}

/* The breaks may be used up early, so the last probe has half of the time. */
static __always_inline __u64 time_to_wait(union cookie cookie)
{
	if (!cookie.breaks)
		return MAX_HOLD_NS;
	return MAX_HOLD_NS / 2 / (cookie.breaks_left ? cookie.breaks : 1);
}

__noinline bool hold__wait(__u64 readable, __u32 ticket, __u64 word)
{
	union cookie cookie = { word };
	__u64 now = bpf_ktime_get_ns();
	struct wait wait = { now + time_to_break(cookie), now + time_to_wait(cookie), readable,
			     .ticket = ticket };
	struct thread *thread = thread__current();
	__u32 *held = &held_on_cpu[bpf_get_smp_processor_id() % MAX_HOLDING_CPUS];

	if (thread)
		thread->held = true;
	__sync_fetch_and_add(held, 1);
	repeat(MAX_SPINS, spin, &wait, deadline);
	__sync_fetch_and_add(held, -1);
	if (!is_over(ticket)) {
		if (cookie.breaks_left)
			return false;
		/* Nobody else waits for the tracer until it shows life. */
		tracer_away = true;
		count(COUNT_HOLD_TIMED_OUT);
	}
	if (thread)
		thread->held = false;
	if (!hold__is_released(ticket))
		__sync_lock_test_and_set(&given_up[ticket % NR_TICKETS], ticket);
	return true;
}

__noinline __u32 hold__new_ticket(void)
{
	return next_number(&last_ticket);
}

__noinline int hold__request(struct notification *notification)
{
	if (!notification)
		return -EINVAL;
	notification->ticket = hold__new_ticket();
	return notification__send(notification);
}

/* This fires in every process that uses the C library, on both sides of each fork(). */
SEC("uprobe.s")
int on_libc_fork(struct pt_regs *regs)
{
	__u32 pid = task__pid(current);
	struct process *process = bpf_map_lookup_elem(&processes, &pid);
	__u32 ticket = process ? process->ticket : 0;

	if (ticket && hold__wait(PT_REGS_SP(regs), ticket, bpf_get_attach_cookie(regs)))
		__sync_val_compare_and_swap(&process->ticket, ticket, 0);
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

	if (!process)
		return 0;
	if (pages != process->code_pages && !process->loader_ticket) {
		process->code_pages = pages;
		image = bpf_map_lookup_elem(&images, &notification.who.image);
		if ((!image || image->wants_libraries) && !hold__request(&notification))
			process->loader_ticket = notification.ticket;
	}
	if (process->loader_ticket &&
	    hold__wait(PT_REGS_SP(regs), process->loader_ticket, bpf_get_attach_cookie(regs)))
		process->loader_ticket = 0;
	return 0;
}

SEC("raw_tp/contention_begin")
int BPF_PROG(on_lock_wait, void *lock, unsigned int flags)
{
	if (flags == LCB_F_WRITE && (__u64)BPF_CORE_READ(current, group_leader) == tracer_task) {
		stuck_ns = bpf_ktime_get_ns();
		stuck_lock = (__u64)lock;
		stuck_task = bpf_get_current_task();
	}
	return 0;
}

SEC("raw_tp/contention_end")
int BPF_PROG(on_lock_taken, void *lock)
{
	if (stuck_task == bpf_get_current_task() && stuck_lock == (__u64)lock)
		stuck_task = 0;
	return 0;
}
