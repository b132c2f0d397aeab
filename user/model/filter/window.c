// SPDX-License-Identifier: MIT
#include "model/filter/window.h"

#include "base/alloc.h"
#include "model/call_stacks.h"
#include "model/pairing.h"

struct window {
	struct sink sink;
	struct sink *pairing; /* measures the calls anew, within the window */
	u64 start_ts, from_ns, to_ns;
	enum {
		BEFORE,
		WITHIN,
		AFTER
	} phase;
	struct call_stacks call_stacks; /* until the window opens */
};

struct waiting_thread {
	struct open_thread thread;
	struct sched_event sched_out;
	bool is_out;
};

static int send_context(struct window *window, const struct waiting_thread *waiting)
{
	const struct open_thread *thread = &waiting->thread;
	struct event event = { EVENT_CALL, thread->pid, thread->tid,
			       .ts = window->start_ts + window->from_ns };
	const struct open_stack *call_stack;
	int err = 0;

	TAILQ_FOREACH(call_stack, &thread->call_stacks, link) {
		for (u32 depth = 0; depth < call_stack->depth && !err; depth++) {
			const struct open_frame *frame = call_stack__frame(call_stack, depth);

			event.call = (struct call_event){ call_stack->id, depth, frame->function,
							  .flags = CALL_CONTEXT };
			err = sink__push(window->pairing, &event);
		}
	}
	if (err || !waiting->is_out)
		return err;
	event.kind = EVENT_SCHED_OUT;
	event.sched = waiting->sched_out;
	return sink__push(window->pairing, &event);
}

static int advance(struct window *window, u64 ts)
{
	u64 elapsed = ts - MIN(ts, window->start_ts);
	const struct open_thread *thread;
	int err = 0;

	if (window->phase == BEFORE && elapsed >= window->from_ns) {
		window->phase = WITHIN;
		TAILQ_FOREACH(thread, &window->call_stacks.threads, link)
			err = err ?: send_context(window, (const struct waiting_thread *)thread);
	}
	if (!err && window->phase == WITHIN && window->to_ns && elapsed > window->to_ns) {
		window->phase = AFTER;
		err = pairing__close_all(window->pairing, window->start_ts + window->to_ns);
	}
	return err;
}

static void wait_for_window(struct window *window, const struct event *event)
{
	struct waiting_thread *thread;

	call_stacks__track(&window->call_stacks, event);
	if (event->kind != EVENT_SCHED_OUT && event->kind != EVENT_SCHED_IN)
		return;
	thread = (struct waiting_thread *)call_stacks__thread(&window->call_stacks, event);
	thread->sched_out = event->sched;
	thread->is_out = event->kind == EVENT_SCHED_OUT;
}

/* A gap is told at its end, but may have begun within the window. */
static int push_afterwards(struct window *window, struct event event)
{
	u64 end = window->start_ts + window->to_ns, beyond = event.ts - MIN(end, event.ts);

	event.ts = end;
	if (event.kind == EVENT_GAP && event.gap.duration_ns > beyond)
		event.gap.duration_ns =
			MIN(event.gap.duration_ns - beyond, window->to_ns - window->from_ns);
	else if (!event__is(&event, TRAIT_TIMELESS))
		return 0;
	return sink__push(window->pairing, &event);
}

/* A capture of the window alone would not know a generator's times from before it. */
static int push_resumed(struct window *window, struct event event)
{
	u64 elapsed = event.ts - MIN(event.ts, window->start_ts + window->from_ns);

	if (event.call.whole_ns > elapsed)
		event.call.whole_ns = 0;
	if (event.call.suspended_ns + event.call.duration_ns > elapsed)
		event.call.suspended_ns = 0;
	return sink__push(window->pairing, &event);
}

static int push(struct sink *sink, const struct event *event)
{
	struct window *window = container_of(sink, struct window, sink);
	int err;

	if (event->kind == EVENT_START)
		window->start_ts = event->ts;
	err = advance(window, event->ts);
	if (window->phase == BEFORE)
		wait_for_window(window, event);
	if (!err && window->phase == AFTER)
		return push_afterwards(window, *event);
	if (err || (window->phase != WITHIN && !event__is(event, TRAIT_TIMELESS)))
		return err;
	if (event->kind == EVENT_RETURN && event->call.flags & CALL_RESUME)
		return push_resumed(window, *event);
	return sink__push(window->pairing, event);
}

static int flush(struct sink *sink, u64 now)
{
	struct window *window = container_of(sink, struct window, sink);

	return advance(window, now) ?: sink__flush(window->pairing, now);
}

static void release(struct sink *sink)
{
	struct window *window = container_of(sink, struct window, sink);

	sink__free(window->pairing);
	call_stacks__free(&window->call_stacks);
	free(window);
}

struct sink *window__new(u64 from_ns, u64 to_ns, struct sink *next)
{
	static const struct sink_ops ops = { push, flush, release };
	struct window *window = xnew(struct window);

	window->sink.ops = &ops;
	window->pairing = pairing__new(next);
	window->from_ns = from_ns;
	window->to_ns = to_ns;
	call_stacks__init(&window->call_stacks, 0, sizeof(struct waiting_thread));
	return &window->sink;
}
