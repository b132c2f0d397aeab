// SPDX-License-Identifier: MIT
#include "model/filter/threshold.h"

#include "base/alloc.h"
#include "model/call_stacks.h"
#include "model/refs.h"

/* With more events waiting than this, an open call is let through without proof of its length. */
#define MAX_HELD (1 << 20)

struct held {
	TAILQ_ENTRY(held) link;
	struct event *event;
	/* Of a call or a sched-out that may yet prove too short; otherwise NULL. */
	struct open_stack *call_stack;
	struct timed_thread *thread;
	u32 depth;
	u64 start_ns;
};

struct timed_frame {
	struct open_frame frame;
	struct held *held; /* NULL once it is known to be long */
};

struct timed_thread {
	struct open_thread thread;
	struct held *sched_out;
};

struct threshold {
	struct sink sink, *next;
	u64 min_ns;
	struct call_stacks call_stacks;
	TAILQ_HEAD(, held) queue;
	size_t len;
};

static struct held *hold(struct threshold *threshold, const struct event *event)
{
	struct held *held = xnew(struct held);

	held->event = event__copy(event);
	held->start_ns = event->ts;
	TAILQ_INSERT_TAIL(&threshold->queue, held, link);
	threshold->len++;
	return held;
}

static void discard(struct threshold *threshold, struct held *held)
{
	TAILQ_REMOVE(&threshold->queue, held, link);
	threshold->len--;
	free(held->event);
	free(held);
}

/* From here on the event, if any, waits only for those before it. */
static void approve(struct held *held)
{
	if (!held)
		return;
	if (held->call_stack)
		((struct timed_frame *)call_stack__frame(held->call_stack, held->depth))->held =
			NULL;
	if (held->thread)
		held->thread->sched_out = NULL;
	held->call_stack = NULL;
	held->thread = NULL;
}

/* Returns whether the event that ends what `held` began is to be kept. */
static bool settle(struct threshold *threshold, struct held *held, u64 duration_ns)
{
	approve(held);
	if (duration_ns >= threshold->min_ns)
		return true;
	if (held)
		discard(threshold, held);
	return false;
}

static int release_due(struct threshold *threshold, u64 now)
{
	struct held *held = TAILQ_FIRST(&threshold->queue), *next;
	int err = 0;

	for (; held && !err; held = next) {
		if ((held->call_stack || held->thread) && threshold->len <= MAX_HELD &&
		    now - MIN(now, held->start_ns) < threshold->min_ns)
			break;
		next = TAILQ_NEXT(held, link);
		approve(held);
		err = sink__push(threshold->next, held->event);
		discard(threshold, held);
	}
	return err;
}

static void begin_call(struct threshold *threshold, const struct event *event)
{
	struct open_stack *call_stack = call_stacks__enter(&threshold->call_stacks, event);
	struct timed_frame *frame = call_stack__push(call_stack, event);
	struct held *held = hold(threshold, event);

	/* A context frame may have been running for any length of time. */
	frame->held = event->call.flags & CALL_CONTEXT ? NULL : held;
	if (frame->held) {
		held->call_stack = call_stack;
		held->depth = call_stack->depth - 1;
		held->start_ns = frame->frame.start_ns;
	}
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
	thread->sched_out = hold(threshold, event);
	thread->sched_out->thread = thread;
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
		hold(threshold, event);
	return err ?: release_due(threshold, event->ts);
}

static int flush(struct sink *sink, u64 now)
{
	struct threshold *threshold = container_of(sink, struct threshold, sink);
	int err = release_due(threshold, now);
	const struct held *first = TAILQ_FIRST(&threshold->queue);

	return err ?: sink__flush(threshold->next, first ? MIN(now, first->event->ts) : now);
}

void threshold__keep(struct sink *sink, struct catalog *catalog)
{
	const struct held *held;

	TAILQ_FOREACH(held, &container_of(sink, struct threshold, sink)->queue, link)
		event__keep(held->event, catalog);
}

static void release(struct sink *sink)
{
	struct threshold *threshold = container_of(sink, struct threshold, sink);

	for (struct held *held = TAILQ_FIRST(&threshold->queue), *next; held; held = next) {
		next = TAILQ_NEXT(held, link);
		discard(threshold, held);
	}
	call_stacks__free(&threshold->call_stacks);
	free(threshold);
}

struct sink *threshold__new(u64 min_ns, struct sink *next)
{
	static const struct sink_ops ops = { push, flush, release };
	struct threshold *threshold = xnew(struct threshold);

	threshold->sink.ops = &ops;
	threshold->next = next;
	threshold->min_ns = min_ns;
	TAILQ_INIT(&threshold->queue);
	call_stacks__init(&threshold->call_stacks, sizeof(struct timed_frame),
			  sizeof(struct timed_thread));
	return &threshold->sink;
}
