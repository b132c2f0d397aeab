// SPDX-License-Identifier: MIT
#include "model/filter/threshold.h"

#include "base/alloc.h"
#include "model/backlog.h"
#include "model/call_stacks.h"

/* With more events waiting than this, an open call is let through without proof of its length. */
#define MAX_HELD (1 << 20)

/* A held call awaits its call stack, and a held sched-out its thread. */
struct timed_frame {
	struct open_frame frame;
	struct held_event *held; /* NULL once it is known to be long */
};

struct timed_thread {
	struct open_thread thread;
	struct held_event *sched_out;
};

struct threshold {
	struct sink sink;
	u64 min_ns;
	struct call_stacks call_stacks;
	struct backlog backlog;
};

/* From here on the event, if any, waits only for those before it. */
static void approve(struct held_event *held)
{
	void *awaited = held ? take(held->awaited) : NULL;

	if (awaited && held->event->kind == EVENT_CALL)
		((struct timed_frame *)call_stack__frame(awaited, held->event->call.depth))->held =
			NULL;
	else if (awaited)
		((struct timed_thread *)awaited)->sched_out = NULL;
}

/* Returns whether the event that ends what `held` began is to be kept. */
static bool settle(struct threshold *threshold, struct held_event *held, u64 duration_ns)
{
	approve(held);
	if (duration_ns >= threshold->min_ns)
		return true;
	if (held)
		backlog__discard(&threshold->backlog, held);
	return false;
}

static bool is_due(const struct threshold *threshold, const struct event *event, u64 now)
{
	u64 start_ns = event->kind == EVENT_CALL ? call__start_ns(event) : event->ts;

	return threshold->backlog.len > MAX_HELD || now - MIN(now, start_ns) >= threshold->min_ns;
}

static int release_due(struct threshold *threshold, u64 now)
{
	struct held_event *first;
	int err;

	while (!(err = backlog__release(&threshold->backlog)) &&
	       (first = backlog__first(&threshold->backlog)) &&
	       is_due(threshold, first->event, now))
		approve(first);
	return err;
}

static void begin_call(struct threshold *threshold, const struct event *event)
{
	struct open_stack *call_stack = call_stacks__enter(&threshold->call_stacks, event);
	struct timed_frame *frame = call_stack__push(call_stack, event);
	/* A context frame may have been running for any length of time. */
	bool waits = !(event->call.flags & CALL_CONTEXT);
	struct held_event *held =
		backlog__hold(&threshold->backlog, event, waits ? call_stack : NULL);

	held->event->call.depth = call_stack->depth - 1;
	frame->held = waits ? held : NULL;
}

static bool end_call(struct threshold *threshold, const struct event *event)
{
	const struct timed_frame *frame =
		call_stack__pop(call_stacks__enter(&threshold->call_stacks, event));

	return frame && (!frame->held || settle(threshold, frame->held, event->call.duration_ns));
}

static bool switch_task(struct threshold *threshold, const struct event *event)
{
	struct timed_thread *thread = (void *)call_stacks__thread(&threshold->call_stacks, event);

	if (event->kind == EVENT_SCHED_IN)
		return settle(threshold, thread->sched_out, event->sched.duration_ns);
	settle(threshold, thread->sched_out, 0);
	thread->sched_out = backlog__hold(&threshold->backlog, event, thread);
	return false;
}

static int end_thread(void *context, struct open_thread *thread)
{
	struct open_stack *call_stack;

	settle(context, ((struct timed_thread *)thread)->sched_out, 0);
	TAILQ_FOREACH(call_stack, &thread->call_stacks, link)
		for (u32 depth = 0; depth < call_stack->depth; depth++)
			approve(((struct timed_frame *)call_stack__frame(call_stack, depth))->held);
	return 0;
}

/* Returns whether the event is to be kept, and is not in the queue yet. */
static bool take_in(struct threshold *threshold, const struct event *event)
{
	const u64 *duration = event__is(event, TRAIT_FILTERED) ? event__duration(event) : NULL;

	switch (event->kind) {
	case EVENT_CALL:
		begin_call(threshold, event);
		return false;
	case EVENT_RETURN:
		return end_call(threshold, event);
	case EVENT_SCHED_OUT:
	case EVENT_SCHED_IN:
		return switch_task(threshold, event);
	case EVENT_STALL:
		return MAX(event->stall.duration_ns, event->stall.turn_ns) >= threshold->min_ns;
	default:
		call_stacks__end(&threshold->call_stacks, event, end_thread, threshold);
		return !duration || *duration >= threshold->min_ns;
	}
}

static int push(struct sink *sink, const struct event *event)
{
	struct threshold *threshold = container_of(sink, struct threshold, sink);
	int err = release_due(threshold, event->ts);

	if (!err && take_in(threshold, event))
		backlog__hold(&threshold->backlog, event, NULL);
	return err ?: release_due(threshold, event->ts);
}

static int flush(struct sink *sink, u64 now)
{
	struct threshold *threshold = container_of(sink, struct threshold, sink);

	return release_due(threshold, now) ?: backlog__flush(&threshold->backlog, now);
}

void threshold__keep(struct sink *sink, struct catalog *catalog)
{
	backlog__keep(&container_of(sink, struct threshold, sink)->backlog, catalog);
}

static void release(struct sink *sink)
{
	struct threshold *threshold = container_of(sink, struct threshold, sink);

	backlog__free(&threshold->backlog);
	call_stacks__free(&threshold->call_stacks);
	free(threshold);
}

struct sink *threshold__new(u64 min_ns, struct sink *next)
{
	struct threshold *threshold = xnew(struct threshold);

	threshold->sink = (struct sink){ push, flush, .free = release };
	threshold->min_ns = min_ns;
	backlog__init(&threshold->backlog, next);
	call_stacks__init(&threshold->call_stacks, sizeof(struct timed_frame),
			  sizeof(struct timed_thread));
	return &threshold->sink;
}
