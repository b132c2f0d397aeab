// SPDX-License-Identifier: MIT
#include "model/pairing.h"

#include "base/alloc.h"
#include "model/call_stacks.h"

/* Far beyond any program's recursion; it bounds what a damaged source can ask for. */
#define MAX_OPEN_FRAMES (1 << 20)
#define RECENT_WAITS	32

struct paired_frame {
	struct open_frame frame;
	u32 source_depth;
	u64 off_cpu_base; /* the thread's time off the CPU when the call began */
};

struct paired_thread {
	struct open_thread thread;
	u64 off_cpu_ns;
	u64 out_since; /* 0 while it runs */
	u64 called_ns; /* when its latest call began */
	u64 lost_ns;   /* when events of it were last reported missing */

	/* For calls that the kernel held back until after their waits. */
	struct wait {
		u64 end_ns, duration_ns;
	} waits[RECENT_WAITS];
	u64 wait_count;
};

struct pairing {
	struct sink sink;
	struct call_stacks call_stacks;
	u64 end_ns; /* of the threads that are being closed */
};

static struct paired_thread *thread_of(const struct open_stack *call_stack)
{
	return (struct paired_thread *)call_stack->thread;
}

static inline u64 off_cpu_until(const struct paired_thread *thread, u64 ts)
{
	u64 sum = thread->off_cpu_ns;

	if (thread->out_since && ts > thread->out_since)
		return sum + ts - thread->out_since;
	for (u64 age = 1; age <= MIN(thread->wait_count, RECENT_WAITS); age++) {
		const struct wait *wait = &thread->waits[(thread->wait_count - age) % RECENT_WAITS];

		if (wait->end_ns <= ts)
			break;
		sum -= MIN(wait->duration_ns, wait->end_ns - ts);
	}
	return sum;
}

static void end_wait(struct paired_thread *thread, const struct event *event)
{
	/* A wait that began before the trace counts from when the thread was first seen. */
	u64 earliest = MIN(thread->out_since ?: UINT64_MAX, thread->called_ns);
	u64 duration = MIN(event->sched.duration_ns, event->ts - earliest);

	thread->waits[thread->wait_count++ % RECENT_WAITS] = (struct wait){ event->ts, duration };
	thread->off_cpu_ns += duration;
	thread->out_since = 0;
}

/* `alive_ns` is the last moment at which the call is known to have been running. */
static inline int close_frame(struct pairing *pairing, struct open_stack *call_stack, u64 ts,
			      u64 alive_ns, const struct call_event *end)
{
	const struct paired_frame *top = call_stack__pop(call_stack);
	u64 start = MIN(top->frame.start_ns, ts), alive = MIN(MAX(alive_ns, start), ts);
	u64 off_cpu = off_cpu_until(thread_of(call_stack), alive);
	struct event event;

	event.kind = EVENT_RETURN;
	event.pid = call_stack->thread->pid;
	event.tid = call_stack->thread->tid;
	event.stack = 0;
	event.ts = ts;
	event.call = (struct call_event){
		.stack_id = call_stack->id,
		.depth = call_stack->depth,
		.function = top->frame.function,
		.flags = top->frame.flags,
		.how = MIN(end->how, HOW_UNKNOWN),
		.suspended_ns = end->suspended_ns,
		.whole_ns = end->whole_ns,
		.values = end->values,
		.duration_ns = ts - start,
		.unseen_ns = ts - alive,
		.off_cpu_ns = MIN(off_cpu - MIN(top->off_cpu_base, off_cpu), alive - start),
	};
	return sink__push(pairing->sink.next, &event);
}

static inline bool is_open_at(const struct open_stack *call_stack, u64 source_depth)
{
	const struct paired_frame *top = call_stack__top(call_stack);

	return top && top->source_depth >= source_depth;
}

static int close_from(struct pairing *pairing, struct open_stack *call_stack, u64 source_depth,
		      u64 ts, u64 alive_ns)
{
	static const struct call_event unseen = { .how = HOW_UNKNOWN };
	int err = 0;

	while (!err && is_open_at(call_stack, source_depth))
		err = close_frame(pairing, call_stack, ts, alive_ns, &unseen);
	return err;
}

/* Calls that no return has ended are running still, unless that return may have been lost. */
static u64 alive_until(const struct open_stack *call_stack, u64 ts)
{
	return thread_of(call_stack)->lost_ns >= call_stack->seen_ns ? call_stack->seen_ns : ts;
}

static int pair_call(struct pairing *pairing, struct open_stack *call_stack,
		     const struct event *event)
{
	struct paired_thread *thread = thread_of(call_stack);
	struct paired_frame *frame;
	struct event renumbered;
	int err = 0;

	if (is_open_at(call_stack, event->call.depth))
		err = close_from(pairing, call_stack, event->call.depth, event->ts,
				 call_stack->seen_ns);
	if (err || call_stack->depth == MAX_OPEN_FRAMES)
		return err;
	if (!(event->call.flags & CALL_CONTEXT) && !event->call.duration_ns)
		thread->out_since = 0;

	frame = call_stack__push(call_stack, event);
	frame->source_depth = event->call.depth;
	frame->off_cpu_base = off_cpu_until(thread, frame->frame.start_ns);
	thread->called_ns = frame->frame.start_ns;
	call_stack->seen_ns = event->ts;
	if (event->call.depth == call_stack->depth - 1)
		return sink__push(pairing->sink.next, event);

	renumbered = *event;
	renumbered.call.depth = call_stack->depth - 1;
	return sink__push(pairing->sink.next, &renumbered);
}

static int pair_return(struct pairing *pairing, struct open_stack *call_stack,
		       const struct event *event)
{
	u64 depth = event->call.depth, ts = event->ts;
	int err = 0;

	if (is_open_at(call_stack, depth + 1))
		err = close_from(pairing, call_stack, depth + 1, ts, call_stack->seen_ns);
	if (err || !is_open_at(call_stack, depth))
		return err;
	if (event->call.how >= HOW_UNKNOWN)
		return close_frame(pairing, call_stack, ts, alive_until(call_stack, ts),
				   &event->call);
	call_stack->seen_ns = ts;
	thread_of(call_stack)->out_since = 0;
	return close_frame(pairing, call_stack, ts, ts, &event->call);
}

static int close_thread(void *context, struct open_thread *thread)
{
	struct pairing *pairing = context;
	u64 ts = pairing->end_ns;
	struct open_stack *call_stack;
	int err = 0;

	/* Backwards, so that the call stack that was running comes first. */
	TAILQ_FOREACH_REVERSE(call_stack, &thread->call_stacks, call_stack_list, link)
		err = err ?: close_from(pairing, call_stack, 0, ts, alive_until(call_stack, ts));
	return err;
}

/* A call stack changes threads, and a tid processes, only with nothing open: so returns were lost.
 */
static int close_stale(struct pairing *pairing, const struct event *event)
{
	struct open_stack *call_stack =
		hashmap__get(&pairing->call_stacks.by_id, event->call.stack_id);
	struct paired_thread *thread = hashmap__get(&pairing->call_stacks.by_tid, event->tid);
	int err = 0;

	if (thread && thread->thread.pid != event->pid) {
		pairing->end_ns = thread->lost_ns = event->ts;
		err = close_thread(pairing, &thread->thread);
	}
	if (!err && call_stack && call_stack->thread->tid != event->tid)
		err = close_from(pairing, call_stack, 0, event->ts, call_stack->seen_ns);
	return err;
}

static int pair(struct pairing *pairing, const struct event *event)
{
	struct open_stack *call_stack = pairing->call_stacks.last;

	if (!call_stack__is_running(call_stack, event)) {
		int err = close_stale(pairing, event);

		if (err)
			return err;
		call_stack = call_stacks__switch(&pairing->call_stacks, event);
	}
	return event->kind == EVENT_CALL ? pair_call(pairing, call_stack, event)
					 : pair_return(pairing, call_stack, event);
}

static void note_loss(struct pairing *pairing, const struct event *event)
{
	struct open_thread *thread;

	TAILQ_FOREACH(thread, &pairing->call_stacks.threads, link)
		if (!event->pid || thread->pid == event->pid)
			((struct paired_thread *)thread)->lost_ns = event->ts;
}

static int push(struct sink *sink, const struct event *event)
{
	struct pairing *pairing = container_of(sink, struct pairing, sink);
	struct call_stacks *call_stacks = &pairing->call_stacks;
	int err = 0;

	switch (event->kind) {
	case EVENT_CALL:
	case EVENT_RETURN:
		return pair(pairing, event);
	case EVENT_SCHED_OUT:
		((struct paired_thread *)call_stacks__thread(call_stacks, event))->out_since =
			event->ts;
		break;
	case EVENT_SCHED_IN:
		end_wait((struct paired_thread *)call_stacks__thread(call_stacks, event), event);
		break;
	case EVENT_LOST:
	case EVENT_GAP:
		note_loss(pairing, event);
		break;
	default:
		pairing->end_ns = event->ts;
		err = call_stacks__end(call_stacks, event, close_thread, pairing);
	}
	return err ?: sink__push(pairing->sink.next, event);
}

int pairing__close_all(struct sink *sink, u64 ts)
{
	struct pairing *pairing = container_of(sink, struct pairing, sink);

	pairing->end_ns = ts;
	return call_stacks__end(&pairing->call_stacks, &(struct event){ .kind = EVENT_END },
				close_thread, pairing);
}

static void release(struct sink *sink)
{
	struct pairing *pairing = container_of(sink, struct pairing, sink);

	call_stacks__free(&pairing->call_stacks);
	free(pairing);
}

struct sink *pairing__new(struct sink *next)
{
	struct pairing *pairing = xnew(struct pairing);

	pairing->sink = (struct sink){ push, .free = release, .next = next };
	call_stacks__init(&pairing->call_stacks, sizeof(struct paired_frame),
			  sizeof(struct paired_thread));
	return &pairing->sink;
}
