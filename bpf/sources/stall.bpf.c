// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The turns of event loops. One that no tick and no context switch falls into sends nothing. */
#include "sources/stall.h"

#include "core/frame.h"
#include "core/syscall.h"
#include "core/thread.h"
#include "core/tstate.h"

#define COROUTINE_FLAGS 0x180 /* CO_COROUTINE and CO_ITERABLE_COROUTINE */

struct descent {
	struct thread *thread;
	struct frame frame;
	__u64 outermost;
	bool coroutine;
};

static long try_frame(__u32 index, struct descent *job)
{
	struct thread *thread = job->thread;
	int visible = frame__next(thread, &job->frame);

	if (visible == -EFAULT)
		count(COUNT_UNREADABLE_FRAME);
	if (visible > 0 &&
	    (!job->coroutine ||
	     peek_as(__u32, thread, job->frame.code + thread->image.layout.code_flags) &
		     COROUTINE_FLAGS))
		job->outermost = job->frame.address;
	return visible < 0;
}

__noinline __u64 turn__outermost(struct thread *thread, bool coroutine)
{
	struct descent job = { thread, .coroutine = coroutine };

	if (!thread)
		return 0;
	job.frame.previous = tstate__frame(thread, tstate__find(thread, false));
	repeat(MAX_STACK_DEPTH, try_frame, &job, frame);
	return job.outermost;
}

/* A coroutine that polls is in some blocking client, and keeps its own loop waiting. */
static __always_inline struct thread *polling_loop(long syscall)
{
	struct thread *thread =
		syscall__traits(syscall).class == SYSCALL_EPOLL ? thread__current() : NULL;

	return thread && !turn__outermost(thread, true) ? thread : NULL;
}

SEC("tp_btf/sys_enter")
int BPF_PROG(on_poll, struct pt_regs *saved, long number)
{
	struct thread *thread = polling_loop(number);
	struct turn *turn = turn__of(thread, current, false);
	struct record record;

	if (!turn)
		return 0;
	turn->start_ns = 0;
	record = record__head(RECORD_TURN_OVER, &thread->who);
	if (turn->seen)
		emit__event(thread, &record, sizeof(record));
	turn->seen = false;
	return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_poll_return, struct pt_regs *saved)
{
	struct thread *thread = polling_loop(arch__syscall(saved));
	struct turn *turn = turn__of(thread, current, true);

	if (!turn)
		return 0;
	/* A loop that is written in C and calls Python, as a server's may be, has no tasks. */
	turn->loop_root = turn__outermost(thread, false);
	turn->start_ns = turn->loop_root ? bpf_ktime_get_ns() : 0;
	return 0;
}

/* Not a part of on_switch, since only a typed tracepoint can reach the next task's state. */
SEC("tp_btf/sched_switch")
int BPF_PROG(on_turn_resumed, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	struct thread *thread = thread__of(next->pid);
	struct turn *turn = turn__of(thread, next, false);
	struct turn_record record;

	if (!turn || !turn->start_ns || !turn->off_cpu)
		return 0;
	turn->off_cpu = false;
	record = (struct turn_record){ record__head(RECORD_TURN_SEEN, &thread->who),
				       turn->start_ns };
	record.head.detail = AT_SWITCH_IN;
	emit__event(thread, &record.head, sizeof(record));
	return 0;
}
