// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Who ends a wait. A wake-up from an interrupt runs in the name of whichever task was hit, and that
 * one is no waker. The exception is a packet for a local socket, which a soft interrupt delivers
 * before the sender's system call returns.
 *
 * The kernel's preempt_count would tell, but to reach it libbpf reads all of the kernel's BTF.
 */
#include "calls/call_stack.h"
#include "core/process.h"
#include "core/thread.h"
#include "records/sched.h"

#define NET_RX_SOFTIRQ 3

/* The task that has sent a local packet on this CPU, with no timer or other work since; or 0. */
ARRAY_MAP(senders, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, 1);

static __always_inline __u32 *sender_here(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&senders, &zero);
}

static __always_inline int set_sender(__u32 id)
{
	__u32 *sender = sender_here();

	if (sender)
		*sender = id;
	return 0;
}

/*
 * Whether the running task itself has reached a tracepoint, whose arguments are on the stack. An
 * interrupt of the kernel has a stack of its own, and one of user code is no system call.
 */
static __always_inline bool in_task(void *arguments)
{
	const struct pt_regs *saved = arch__user_registers();
	__u64 address;

	/* The verifier allows no comparison with a context, only with a copy of its address. */
	bpf_probe_read_kernel(&address, sizeof(address), &arguments);
	return address >= (__u64)BPF_CORE_READ(current, stack) && address < (__u64)saved &&
	       (arch__syscall(saved) >= 0 || current->flags & PF_EXITING);
}

SEC("raw_tp/softirq_raise")
int BPF_PROG(on_softirq_raise, unsigned int vector)
{
	return set_sender(vector == NET_RX_SOFTIRQ && in_task(ctx) ? current->pid : 0);
}

SEC("raw_tp/hrtimer_expire_entry")
int BPF_PROG(on_timer_expiry)
{
	return set_sender(0);
}

static __always_inline bool delivers_packet(const struct thread *woken)
{
	__u32 *sender = sender_here();

	return woken->off_cpu == OFF_SOCKET && sender && *sender == (__u32)current->pid;
}

SEC("raw_tp/sched_waking")
int BPF_PROG(on_waking, struct task_struct *task)
{
	struct thread *thread = thread__waking(task, true);
	struct thread *waker;

	if (!thread)
		return 0;
	thread->woken_ns = bpf_ktime_get_ns();
	thread->waker_tid = in_task(ctx) || delivers_packet(thread) ? task__tid(current) : 0;
	waker = config.estimates && thread->waker_tid ? thread__if_known() : NULL;
	if (waker)
		shadow__of(thread)->waker_image = waker->who.image;
	return 0;
}
