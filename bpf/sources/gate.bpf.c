// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Where the stubs of --patch reach the tracer; see user/arch/x86_64/stubs.S. */
#include "sources/gate.h"

#include "calls/batch.h"
#include "calls/cost.h"
#include "calls/fast_path.h"
#include "calls/focus.h"
#include "calls/overhead.h"
#include "calls/resume.h"
#include "calls/slow_path.h"
#include "calls/values.h"
#include "calls/watched.h"
#include "core/names.h"
#include "core/operand.h"
#include "core/thread.h"
#include "core/tstate.h"
#include "sources/hold.h"

#define ASK_AGAIN_HITS 4096

/* How long a thread waits for room in its ring, and for the stubs to be taken out. */
#define MAX_WAIT_NS 1000000000

/* After the capture: the process that is to wait at the gate, and whether it does. */
volatile __u32 parking_pid, parked_pid;

/* The reader has let a wait run out. Nobody waits for it until it has caught up. */
static bool reader_stuck;

/* Fails if the thread runs on before user space has done its part. */
__noinline int gate__hold(struct thread *thread, __u32 kind, __u64 address, __u64 readable)
{
	struct notification notification = { .kind = kind, .address = address };

	if (!thread)
		return -EINVAL;
	notification.who = thread->who;
	if (hold__request(&notification))
		return -ENOSPC;
	hold__wait(readable, notification.ticket, 0);
	return stopped || hold__is_released(notification.ticket) ? 0 : -EAGAIN;
}

__noinline int gate__ask_for_stubs(struct shadow *shadow, __u64 readable)
{
	if (shadow && !tracer_away && shadow->batch.hits++ % ASK_AGAIN_HITS == 0)
		gate__hold(&shadow->thread, NOTIFICATION_PATCH_NOW, 0, readable);
	return 0;
}

struct waiting {
	__u64 deadline, readable;
	__u32 pid;
};

static __always_inline bool is_ring_crowded(void)
{
	void *ring = busy_ring();

	return bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) >
	       bpf_ringbuf_query(ring, BPF_RB_RING_SIZE) / 2;
}

static long wait_for_room(__u32 index, struct waiting *waiting)
{
	return stopped || !is_ring_crowded() || !hold__linger(waiting->readable, waiting->deadline);
}

/* Stubs make events faster than the tracer can take them, so the target has to go at its pace. */
__noinline int gate__wait_for_room(struct shadow *shadow, __u64 readable)
{
	struct waiting waiting = { .readable = readable };
	__u64 start;

	if (!is_ring_crowded())
		reader_stuck = false;
	if (!shadow || reader_stuck || !is_ring_crowded())
		return 0;
	start = bpf_ktime_get_ns();
	waiting.deadline = start + MAX_WAIT_NS;
	shadow->thread.held = true;
	repeat(MAX_LINGERS, wait_for_room, &waiting, deadline);
	shadow->thread.held = false;
	reader_stuck = bpf_ktime_get_ns() > waiting.deadline;
	shadow->cost.held_ns += bpf_ktime_get_ns() - start;
	return 0;
}

static long wait_while_parked(__u32 index, struct waiting *waiting)
{
	return parking_pid != waiting->pid || !hold__linger(waiting->readable, waiting->deadline);
}

__noinline int gate__park(__u64 readable)
{
	struct waiting waiting = { bpf_ktime_get_ns() + MAX_WAIT_NS, readable, task__pid(current) };

	if (parking_pid != waiting.pid)
		return 0;
	parked_pid = waiting.pid;
	repeat(MAX_LINGERS, wait_while_parked, &waiting, deadline);
	return 0;
}

/* Has user space write one of a bucket's marks, unless it is there. */
__noinline int gate__mark(struct shadow *shadow, const struct gate_call *call, __u32 bucket,
			  bool focus)
{
	__u64 mark, value;

	if (!shadow || !call)
		return -EINVAL;
	mark = shadow->batch.area + AREA_BUCKETS + (__u64)bucket * BUCKET_SIZE +
	       (focus ? BUCKET_FOCUS : BUCKET_MARK);
	value = focus ? config.focus : call->salt;
	if (peek_word(&shadow->thread, mark) != value &&
	    gate__hold(&shadow->thread, focus ? NOTIFICATION_PATCH_FOCUS : NOTIFICATION_PATCH_MARK,
		       bucket, call->frame))
		count(COUNT_UNMARKED);
	return 0;
}

/*
 * From now on the stubs take the code to have a name. Unless it has a mark, they then put its calls
 * into batches, or in a sparse stack pass them by.
 */
__noinline int gate__learn(struct shadow *shadow, const struct gate_call *call)
{
	struct frame frame = {};
	const struct code *code;
	struct thread *thread;
	__u8 verdict;

	if (!shadow || !call)
		return -EINVAL;
	thread = &shadow->thread;
	if (frame__read(thread, call->frame, &frame))
		return -EFAULT;
	for (int i = 0; i < LAST_ATTEMPTS && names__learn(thread, &frame) == -EFAULT; i++)
		peek__fault_in(thread);
	shadow->batch.area = call->bucket - BUCKET_OF(frame.code) * BUCKET_SIZE - AREA_BUCKETS;
	if (!shadow__is_sparse() && !config.values && !config.focus)
		return 0;
	code = names__lookup(thread, frame.code);
	verdict = code ? code->verdict : IN_DOUBT;
	if (shadow__is_sparse() ? watch__wants(verdict) : verdict & MATCHES_VALUES)
		gate__mark(shadow, call, BUCKET_OF(frame.code), false);
	if (focus__matches(verdict))
		gate__mark(shadow, call, BUCKET_OF(frame.code), true);
	/* It may have been running since before the stubs went in. */
	if (config.focus && shadow->call_stack.focus_bucket)
		gate__mark(shadow, call, shadow->call_stack.focus_bucket - 1, true);
	return 0;
}

/* A stub runs before its handler has noted the instruction; the cookie says where that is. */
static __always_inline void read_values(struct shadow *shadow, struct pt_regs *regs, __u32 reason)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	__u64 instruction = 0;
	__u32 place = RESULT_ON_STACK;

	if (reason & STUB_CONSTANT) {
		place = cookie.reg == NO_REG ? RESULT_UNKNOWN : RESULT_CONSTANT;
		instruction = operand__of(arch__register_at_stub(regs, cookie.reg), cookie);
	}
	values__read(shadow, place, instruction);
}

static __always_inline void take_event(struct shadow *shadow, struct pt_regs *regs, __u64 frame,
				       __u32 reason)
{
	struct site_hit hit = { { reason & ~(STUB_FRESH | STUB_CONSTANT) }, .frame = frame };

	shadow->thread.busy = true;
	if (!fast_path__take(shadow, hit.meaning, frame))
		slow_path__handle(shadow, &hit);
	if (values__are_due(shadow))
		read_values(shadow, regs, reason);
	shadow->thread.busy = false;
}

SEC("uprobe.s")
int on_gate(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	struct shadow *shadow = shadow__of(thread);
	bool asks, is_right = true;
	struct gate_call call;

	if (!arch__gate_call(regs, &call))
		return 0;
	if (stopped)
		return gate__park(PT_REGS_SP(regs));
	if (!thread)
		return 0;
	if (call.reason == STUB_MAPPED) {
		gate__hold(thread, NOTIFICATION_PATCH_MAPPED, call.slot, PT_REGS_SP(regs));
		return 0;
	}
	asks = call.reason == STUB_ASKS;
	if (thread->image.lifted || thread->image.patch != (asks ? PATCH_BOOTING : PATCH_IN))
		return 0;
	resume__if_missed(thread);
	overhead__note_trap(shadow, regs);
	cost__count(shadow, cookie);
	batch__drain_or_lose(shadow);
	if (config.emits_calls)
		gate__wait_for_room(shadow, PT_REGS_SP(regs));
	cost__check_batches(shadow);
	if (call.reason == STUB_FULL)
		return 0;

	/* The first stub is at a frame's start, which no other will report if they now go in. */
	if (asks)
		is_right = call.frame == tstate__frame(thread, tstate__find(thread, true));
	if (is_right)
		take_event(shadow, regs, call.frame, asks ? ROLE_ENTER : call.reason);
	if (asks && !tracer_away)
		gate__hold(thread, NOTIFICATION_PATCH_ASKS, is_right ? call.frame : 0,
			   PT_REGS_SP(regs));
	if (!asks) {
		gate__learn(shadow, &call);
		batch__restart(shadow, call.slot);
	}
	return 0;
}

/* The cookie's detail is set at prctl(), and clear at syscall(). */
SEC("uprobe.s")
int on_raw_syscall(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread =
		arch__gives_up_cycles(cookie.detail, regs) ? thread__at_probe(cookie) : NULL;

	if (thread && thread->image.patch) {
		batch__drain(thread, DRAIN_ALL);
		gate__hold(thread, NOTIFICATION_PATCH_UNSAFE, 0, PT_REGS_SP(regs));
	}
	return 0;
}
