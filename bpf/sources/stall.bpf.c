// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * The turns of event loops. One that no tick and no context switch falls into sends nothing.
 *
 * Only names tell a loop's poll from any other, so the polls at a new site are sent with their
 * stacks until user space has judged it. Any thread may turn out to be in a loop's first turn, or
 * to hold the GIL that a loop wants, so all are looked at.
 */
#include "sources/stall.h"

#include "core/frame.h"
#include "core/gc.h"
#include "core/syscall.h"

#define SITE_FRAMES 4

/* So many waits are sent of a thread that is new or has made a loop, before that has polled. */
#define FIRST_WAITS 1024

/* Any wake-up takes a little while to reach a CPU. */
#define LATE_NS 1000000

enum polling {
	NOT_POLLING,
	POLLING_LOOP,
	POLLING_SENT,
	POLLING_OTHER,
};

struct turn {
	__u64 site;	    /* the last one that was sent */
	__u64 start_ns;	    /* 0 until a poll at a loop's site has returned */
	__u64 preempted_ns; /* in this poll, unless it has slept since */
	__u32 waits;	    /* the thread's, when it last gave a sign of a new loop */
	__u8 polling;
	bool seen, off_cpu;
};

TASK_STATE(turn);

/* User space writes it, and sets its size. */
HASH_MAP(poll_sites, __u64, __u8, 1);

struct descent {
	struct thread *thread;
	struct frame frame;
	__u64 coroutine, root;
};

static long try_frame(__u32 index, struct descent *job)
{
	struct thread *thread = job->thread;
	int visible = frame__next(thread, &job->frame);

	if (visible == -EFAULT)
		count(COUNT_UNREADABLE_FRAME);
	if (visible <= 0)
		return visible < 0;
	job->root = job->frame.address;
	if (peek_as(__u32, thread, job->frame.code + thread->image.layout.code_flags) &
	    COROUTINE_FLAGS)
		job->coroutine = job->frame.address;
	return 0;
}

/* Returns the outermost frame of a coroutine, or 0, and sets *root to the outermost of all. */
__noinline __u64 turn__outermost(struct thread *thread, __u64 *root)
{
	struct descent job = { thread };

	if (!thread || !root)
		return 0;
	job.frame.previous = tstate__frame(thread, tstate__find(thread, false));
	repeat(MAX_STACK_DEPTH, try_frame, &job, frame);
	*root = job.root;
	return job.coroutine;
}

/* A hash of the thread and its innermost frames; 0 outside Python, where no loop has tasks. */
__noinline __u64 turn__site(struct thread *thread)
{
	struct frame frame = {};
	__u64 hash;

	if (!thread)
		return 0;
	frame.previous = tstate__frame(thread, tstate__find(thread, false));
	if (!frame.previous)
		return 0;
	hash = (__u64)thread->who.image << 32 | thread->who.tid;
	for (int i = 0; i < SITE_FRAMES; i++) {
		if (!frame.previous || frame__read(thread, frame.previous, &frame))
			break;
		hash = (hash + frame.code + (i ? 0 : frame__offset(thread, &frame))) *
		       0x9e3779b97f4a7c15;
	}
	return hash;
}

/* A poll() that a stop has interrupted goes on as a restart. */
static __always_inline bool is_poll(__u8 class)
{
	return class == SYSCALL_EPOLL || class == SYSCALL_POLL || class == SYSCALL_RESTART;
}

static __always_inline bool is_wanted(const struct thread *thread, const struct turn *turn,
				      const struct turn_record *record)
{
	if (record->head.detail == AT_TICK || record->holds_gil || (turn && turn->start_ns))
		return true;
	return thread->waits - (turn ? turn->waits : 0) <= FIRST_WAITS;
}

__noinline bool turn__look(struct thread *thread, struct turn_record *record)
{
	struct turn *turn = turn__of(thread, current, false);
	__u64 tstate;

	if (!thread || !record)
		return false;
	if (record->head.detail == AT_SWITCH_OUT) {
		record->reason = thread->off_cpu;
		if (turn)
			turn->preempted_ns = record->reason == OFF_PREEMPTED ? record->head.ts : 0;
	}
	/* This gives up a loop's first turn, and the holders of the GIL. */
	if (config.sparing &&
	    !(turn && (turn->start_ns || thread->waits - turn->waits <= FIRST_WAITS)))
		return false;
	/* Without a state it is in a poll that began before the capture. */
	if (turn ? turn->polling == POLLING_LOOP
		 : is_poll(syscall__traits(arch__syscall(arch__user_registers())).class))
		return false;
	tstate = tstate__find(thread, false);
	record->holds_gil = tstate && tstate__is_active(thread, tstate);
	if (!is_wanted(thread, turn, record))
		return false;
	record->weight_ns = tick_ns;
	record->collecting = gc__holds_up(thread, tstate, record->reason);
	record->coroutine = turn__outermost(thread, &record->root);
	/* A greenlet often has its frames where the last one to end had. */
	if (thread->image.layout.tstate_context_version != ABSENT)
		record->root +=
			peek_word(thread, tstate + thread->image.layout.tstate_context_version)
			<< 48;
	if (turn) {
		record->start_ns = turn->start_ns;
		turn->seen = true;
		turn->off_cpu = record->head.detail == AT_SWITCH_OUT;
	}
	return true;
}

__noinline int turn__send_site(struct thread *thread, __u64 site, __u8 class)
{
	struct poll_record record = { .site = site, .epoll = class == SYSCALL_EPOLL };
	__u64 root = 0;

	if (!thread)
		return 0;
	record.in_coroutine = turn__outermost(thread, &root);
	record.head = record__head(RECORD_POLL, &thread->who);
	record.head.detail = class == SYSCALL_EPOLL_CREATE ? POLL_CREATED : POLL_AT_SITE;
	stack__emit_with(thread, STACK_IN_TASK, &record.head, sizeof(record));
	return 0;
}

static __always_inline void send_step(struct thread *thread, enum poll_step step, __u64 ready_ns)
{
	struct poll_record record = { record__head(RECORD_POLL, &thread->who),
				      .ready_ns = ready_ns };

	record.head.detail = step;
	emit__event(thread, &record.head, sizeof(record));
}

static __always_inline void begin_poll(struct thread *thread, struct turn *turn, __u8 class)
{
	__u64 site = turn__site(thread);
	const __u8 *verdict = bpf_map_lookup_elem(&poll_sites, &site);

	if (!site || (verdict && *verdict == POLL_SITE_OTHER)) {
		turn->polling = POLLING_OTHER;
	} else if (verdict && site == turn->site) {
		turn->polling = POLLING_LOOP;
		if (turn->seen)
			send_step(thread, POLL_AGAIN, 0);
		turn->seen = false;
	} else {
		turn->polling = POLLING_SENT;
		turn->site = site;
		turn->waits = thread->waits;
		turn__send_site(thread, site, class);
	}
}

SEC("tp_btf/sys_enter")
int BPF_PROG(on_poll, struct pt_regs *saved, long number)
{
	__u8 class = syscall__traits(number).class;
	struct thread *thread =
		is_poll(class) || class == SYSCALL_EPOLL_CREATE ? thread__current() : NULL;
	struct turn *turn = turn__of(thread, current, true);

	if (!turn)
		return 0;
	if (class == SYSCALL_EPOLL_CREATE) {
		turn->waits = thread->waits;
		return turn__send_site(thread, 0, class);
	}
	turn->preempted_ns = thread->woken_ns = 0;
	begin_poll(thread, turn, class);
	return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_poll_return, struct pt_regs *saved)
{
	__u8 class = syscall__traits(arch__syscall(saved)).class;
	struct thread *thread = is_poll(class) ? thread__current() : NULL;
	struct turn *turn = turn__of(thread, current, true);
	__u64 now, ready_ns;

	if (!turn)
		return 0;
	now = bpf_ktime_get_ns();
	ready_ns = turn->preempted_ns ?: thread->woken_ns ?: now;
	if (turn->polling == NOT_POLLING)
		begin_poll(thread, turn, class);
	if (turn->polling == POLLING_LOOP)
		turn->start_ns = ready_ns;
	if (turn->polling == POLLING_SENT ||
	    (turn->polling == POLLING_LOOP && now > ready_ns + LATE_NS)) {
		send_step(thread, turn->polling == POLLING_SENT ? POLL_OVER : POLL_LATE, ready_ns);
		turn->seen = true;
	}
	turn->polling = NOT_POLLING;
	return 0;
}

/* Not a part of on_switch, since only a typed tracepoint can reach the next task's state. */
SEC("tp_btf/sched_switch")
int BPF_PROG(on_turn_resumed, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	struct thread *thread = thread__of(next->pid);
	struct turn *turn = turn__of(thread, next, false);
	struct record record;

	if (!turn || !turn->off_cpu)
		return 0;
	turn->off_cpu = false;
	record = record__head(RECORD_TURN_SEEN, &thread->who);
	record.detail = AT_SWITCH_IN;
	emit__event(thread, &record, sizeof(record));
	return 0;
}
