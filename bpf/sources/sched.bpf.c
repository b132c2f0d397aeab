// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* When a thread leaves the CPU, and when it is back. */
#include "calls/emit_calls.h"
#include "calls/overhead.h"
#include "calls/resume.h"
#include "core/gil.h"
#include "core/stack.h"
#include "core/syscall.h"
#include "core/thread.h"
#include "sources/idle.h"
#include "sources/restart.h"
#include "sources/stall.h"
#include "sources/watch.h"

#define TASK_INTERRUPTIBLE   1
#define TASK_UNINTERRUPTIBLE 2

static __always_inline bool is_on_disk(__u32 descriptor)
{
	__u32 type = file__type(syscall__file(descriptor));

	return type == S_IFREG || type == S_IFDIR || type == S_IFBLK;
}

/* Why it leaves its CPU, as an enum off_cpu. Takes the task's state, or 0 if it was preempted. */
__noinline __u32 wait__reason(struct thread *thread, __u32 state)
{
	const struct pt_regs *saved = arch__user_registers();
	struct syscall_traits traits;
	__u64 argument;

	if (!thread)
		return OFF_OTHER;
	traits = syscall__traits(restart__number(thread, arch__syscall(saved)));
	argument = arch__syscall_argument(saved, traits.argument);
	if (!state)
		return OFF_PREEMPTED;
	/* Stopped by a signal or a debugger, or frozen. */
	if (!(state & (TASK_INTERRUPTIBLE | TASK_UNINTERRUPTIBLE)))
		return OFF_OTHER;
	if (arch__syscall(saved) < 0)
		return OFF_FAULT;

	if (traits.class == SYSCALL_FILE && is_on_disk(argument))
		return OFF_DISK;
	if (traits.class == SYSCALL_FUTEX && gil__at(thread, argument))
		return OFF_GIL;
	return off_cpu__in_syscall(traits.class, argument, state & TASK_UNINTERRUPTIBLE);
}

static __always_inline void leave_cpu(void *ctx, struct thread *thread, __u32 state, bool stacks)
{
	bool shown = config.sched && !thread->held && emit__pending_calls(thread);
	struct sched_record record = {};

	thread->off_cpu =
		config.sched || config.idle || config.watch || config.stalls || config.estimates
			? wait__reason(thread, state)
			: OFF_OTHER;
	thread->waits += state != 0;
	thread->woken_ns = 0;
	thread->waker_tid = 0;
	record.head = record__head(RECORD_SCHED_OUT, &thread->who);
	record.head.detail = bpf_get_smp_processor_id();
	record.reason = thread->off_cpu;
	thread->left_cpu_ns = record.head.ts;
	thread->sched_shown = shown;
	if (config.estimates)
		overhead__begin_wait(shadow__of(thread));
	if (shown && stacks && (config.native_stacks || !config.emits_calls)) {
		native_stack__send_kernel(ctx, thread, STACK_IN_SWITCH);
		stack__emit_with(thread, STACK_IN_SWITCH, &record.head, sizeof(record));
	} else if (shown) {
		emit__event(thread, &record.head, sizeof(record));
	}

	if (stacks && config.idle)
		idle__begin(ctx, thread, &record);
}

static __always_inline int switch_to(void *ctx, struct task_struct *next, __u32 state, bool stacks)
{
	struct thread *thread = thread__current();

	if (thread) {
		resume__if_missed(thread);
		leave_cpu(ctx, thread, state, stacks);
		if (stacks && config.stalls)
			turn__sample(thread, AT_SWITCH_OUT, STACK_IN_SWITCH);
		if (stacks && config.watch)
			watch__sample(thread, AT_SWITCH_OUT, STACK_IN_SWITCH);
	}
	thread = thread__waking(next, false);
	if (thread && thread->off_cpu == OFF_UNSEEN)
		thread->left_cpu_ns = thread->image.found_ns;
	if (thread && thread->left_cpu_ns) {
		resume__after(thread, thread->left_cpu_ns, bpf_ktime_get_ns());
		if (stacks && config.watch)
			watch__sample(thread, AT_SWITCH_IN, STACK_IN_SWITCH);
	}
	return 0;
}

/* One of these two is loaded. Walking a stack is most of the code, and of the verifier's time. */
SEC("raw_tp/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int prev_state)
{
	return switch_to(ctx, next, preempt ? 0 : prev_state, false);
}

SEC("raw_tp/sched_switch")
int BPF_PROG(on_switch_with_stacks, bool preempt, struct task_struct *prev,
	     struct task_struct *next, unsigned int prev_state)
{
	return switch_to(ctx, next, preempt ? 0 : prev_state, true);
}
