// SPDX-License-Identifier: MIT
#include "model/filter/window.h"

#include "base/alloc.h"
#include "model/checkpoint.h"
#include "model/pairing.h"

struct window {
	struct sink sink;
	struct sink *pairing; /* measures the calls anew, within the window */
	struct time_range range;
	u64 start_ts;
	struct time_span span;
	enum {
		BEFORE,
		WITHIN,
		AFTER
	} phase;
	struct checkpoint *before; /* until the window opens */
};

static int advance(struct window *window, u64 ts)
{
	u64 elapsed = ts - MIN(ts, window->start_ts);
	int err = 0;

	if (window->phase == BEFORE && elapsed >= window->span.from_ns) {
		window->phase = WITHIN;
		err = checkpoint__push_threads(
			window->before, window->start_ts + window->span.from_ns, window->pairing);
	}
	if (!err && window->phase == WITHIN && window->span.to_ns && elapsed > window->span.to_ns) {
		window->phase = AFTER;
		err = pairing__close_all(window->pairing, window->start_ts + window->span.to_ns);
	}
	return err;
}

/* A gap is told at its end, but may have begun within the window. */
static int push_afterwards(struct window *window, struct event event)
{
	u64 end = window->start_ts + window->span.to_ns, beyond = event.ts - MIN(end, event.ts);

	event.ts = end;
	if (event.kind == EVENT_GAP && event.gap.duration_ns > beyond)
		event.gap.duration_ns = MIN(event.gap.duration_ns - beyond,
					    window->span.to_ns - window->span.from_ns);
	else if (!event__is(&event, TRAIT_TIMELESS))
		return 0;
	return sink__push(window->pairing, &event);
}

/* A capture of the window alone would not know a generator's times from before it. */
static int push_resumed(struct window *window, struct event event)
{
	u64 elapsed = event.ts - MIN(event.ts, window->start_ts + window->span.from_ns);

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

	if (event->kind == EVENT_START) {
		window->start_ts = event->ts;
		window->span = time_range__resolve(&window->range, event->start.unix_time_ns);
	}
	err = advance(window, event->ts);
	if (window->phase == BEFORE)
		checkpoint__track(window->before, event);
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
	checkpoint__free(window->before);
	free(window);
}

struct sink *window__new(const struct time_range *range, struct sink *next)
{
	struct window *window = xnew(struct window);

	window->sink = (struct sink){ push, flush, .free = release };
	window->pairing = pairing__new(next);
	window->range = *range;
	window->before = checkpoint__new();
	return &window->sink;
}
