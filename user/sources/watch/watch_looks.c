// SPDX-License-Identifier: MIT
#include "sources/watch/watch_looks.h"

#include "base/clock.h"
#include "decode/functions.h"
#include "python/live/frames.h"
#include "sources/watch/watch_hits.h"

/* A call is looked at so often in the time that makes it slow, and later in its age. */
#define LOOKS_UNTIL_SLOW 4
#define LOOKS_IN_AGE	 32

/* A frame that is not kept is freed well within this time after its call. */
#define TEARDOWN_NS (20 * NS_PER_MS)

/* At one time, so that a crowd of calls does not keep the tracer from its events. */
#define MAX_LOOKING_NS (NS_PER_MS / 2)

static stack_ref read_awaits(struct stream *stream, const struct known_image *image,
			     struct remote *remote, const struct open_call *call)
{
	scoped(vec__release) VEC(struct frame) frames = {};
	scoped(vec__release) raw_frame_list raw = {};

	frames__walk_awaits(remote, call->frame, &raw);
	vec__for_each(&raw, frame)
		vec__push(&frames, functions__fetch_frame(stream, image, remote, frame));
	if (!frames.len || frames.items->function != call->function)
		return 0;
	return catalog__add_stack(stream->catalog, frames.items, frames.len);
}

static void look(struct stream *stream, struct open_call *call)
{
	const struct known_image *image = images__find(stream, call->who.image);
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	stack_ref awaits = call->may_suspend ? read_awaits(stream, image, &remote, call) : 0;
	bool over = call->may_end_unseen && frames__outlives_call(&remote, call->frame) &&
		    (call->missed || remote.plan->version.major > 2);
	u64 now = clock__now();

	if (awaits)
		vec__push(&call->awaits,
			  (struct await_sample){ now, now - call->looked_ns, awaits });
	call->over_ns = over ? call->over_ns ?: now : 0;
	call->looked_ns = now;
}

static bool is_due(const struct source_state *self, const struct open_call *call, u64 now)
{
	u64 first = MIN(self->opts->watch->slow_ns / LOOKS_UNTIL_SLOW,
			call->may_end_unseen ? TEARDOWN_NS : UINT64_MAX);
	u64 pause = MAX(first, (call->looked_ns - call->start_ns) / LOOKS_IN_AGE);

	return (call->may_suspend || call->may_end_unseen) && now > call->looked_ns + pause;
}

int watch_looks__tend(struct source_state *self, u64 now)
{
	struct watch_state *state = self->own;
	u64 deadline = clock__now() + MAX_LOOKING_NS;

	/* Each round goes on where the last one had to stop. */
	for (size_t left = state->calls.cap; left; left--) {
		const struct hashmap_entry *entry =
			&state->calls.entries[state->next_look++ % state->calls.cap];
		struct open_call *call = entry->pointer;

		if (!entry->used || !is_due(self, call, now))
			continue;
		/* By now the stream would have had its end. */
		if (call->over_ns && call->looked_ns > call->over_ns + TEARDOWN_NS)
			return watch_hits__miss(self, call);
		look(self->stream, call);
		if (call->looked_ns > deadline)
			break;
	}
	return 0;
}
