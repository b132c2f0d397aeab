// SPDX-License-Identifier: MIT
/*
 * `watch`: the ticks and context switches inside a watched call show that it is really running, its
 * arguments, and where its time goes. All of that is kept with the call, and dropped if it is
 * quick.
 */
#include "base/clock.h"
#include "decode/stacks.h"
#include "python/live/arguments.h"
#include "python/live/remote.h"
#include "records/sched.h"
#include "sources/patterns.h"
#include "sources/timed_calls.h"

#define TICKS_A_CALL 2

static int decode_object(struct source_state *self, const struct record *record, size_t size)
{
	struct watcher *watcher = source__thread(self, record->who.tid);

	vec__push(&watcher->objects, *(const struct watch_object_record *)record);
	return 0;
}

/* The values come from the copies; types and names, which do not change, from the process. */
static void read_arguments(const struct known_image *image, const struct watcher *watcher,
			   const struct watch_frame_record *frame, argument_list *arguments)
{
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	scoped(vec__release) VEC(struct remote_copy) copies = {};

	vec__for_each(&watcher->objects, object)
		vec__push(&copies, (struct remote_copy){ object->address, object->bytes,
							 sizeof(object->bytes) });
	remote.copies = copies.items;
	remote.nr_copies = copies.len;
	arguments__read(&remote, &(struct raw_frame){ frame->frame, .code = frame->code },
			MAX_ARGUMENTS_SENT, arguments);
	if (remote.denied)
		arguments__free(arguments);
}

static int decode_frame(struct source_state *self, const struct record *record, size_t size)
{
	struct watcher *watcher = source__thread(self, record->who.tid);
	const struct known_image *image = images__find(self->stream, record->who.image);
	const struct watch_frame_record *frame = (const void *)record;
	struct open_call *call = timed_calls__find(self, frame);

	if (call)
		vec__push(&watcher->arriving, call->key);
	if (call && !call->has_arguments && watcher->objects.len && image &&
	    image->python.interpreter) {
		read_arguments(image, watcher, frame, &call->arguments);
		call->has_arguments = true;
	}
	watcher->objects.len = 0;
	return 0;
}

static void end_wait(struct source_state *self, struct watcher *watcher, u64 now)
{
	if (!watcher->waiting_since)
		return;
	watcher->wait.duration_ns = now - MIN(watcher->waiting_since, now);
	watcher->waiting_since = 0;
	vec__for_each(&watcher->running, key) {
		struct open_call *call = hashmap__get(self->own, *key);

		if (call && call->seen_ns) {
			breakdown__add(call, watcher->wait);
			call->seen_ns = now;
		}
	}
}

/* A call that has gone from its own stack is over; one on another greenlet's is only suspended. */
static int miss_calls(struct source_state *self, const struct watcher *watcher,
		      const struct watch_seen_record *seen)
{
	int err = 0;

	vec__for_each(&watcher->running, key) {
		struct open_call *call = hashmap__get(self->own, *key);

		if (err || !call || !call->seen_ns || call->seen_ns == seen->head.ts)
			continue;
		if (seen->root && call->root != seen->root)
			call->may_suspend = true;
		else if (!call->probed && call->released_ns)
			err = timed_calls__close_late(self, call);
		else if (!call->probed && !call->is_coroutine)
			call->missed_ns = seen->head.ts;
	}
	return err;
}

static int decode_seen(struct source_state *self, const struct record *record, size_t size)
{
	struct watcher *watcher = source__thread(self, record->who.tid);
	const struct watch_seen_record *seen = (const void *)record;
	struct share tick = { SHARE_RUNNING, WAIT_OTHER, stacks__take(self->stream, record),
			      seen->weight_ns };
	typeof(watcher->running) spare = watcher->running;
	int err;

	end_wait(self, watcher, record->ts);
	if (record->detail == AT_SWITCH_IN)
		return 0;
	vec__for_each(&watcher->arriving, key) {
		struct open_call *call = hashmap__get(self->own, *key);

		if (!call)
			continue;
		call->seen_ns = record->ts;
		call->root = seen->root;
		call->released_ns = call->missed_ns = 0;
		if (record->detail == AT_TICK)
			breakdown__add(call, tick);
	}
	err = miss_calls(self, watcher, seen);
	watcher->running = watcher->arriving;
	watcher->arriving = spare;
	watcher->arriving.len = 0;
	if (record->detail == AT_SWITCH_OUT) {
		watcher->wait = (struct share){ SHARE_WAITING, seen->reason, .stack = tick.stack };
		watcher->waiting_since = record->ts;
	}
	return err;
}

static int found(struct source_state *self, struct known_image *image,
		 const struct known_image *parent)
{
	if (parent)
		watchlist__inherit(self, parent, image);
	else
		watchlist__add(self, image);
	return 0;
}

static int image_ended(struct source_state *self, struct known_image *image, u64 now)
{
	return timed_calls__finish(self, image->number, now);
}

static int lost(struct source_state *self, const struct record *record)
{
	return timed_calls__abandon(self, record->who.image, record->who.tid);
}

static int finish(struct source_state *self, u64 now)
{
	return timed_calls__finish(self, 0, now);
}

static void release_watcher(void *state)
{
	struct watcher *watcher = state;

	vec__free(&watcher->objects);
	vec__free(&watcher->arriving);
	vec__free(&watcher->running);
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (!opts->watch)
		return false;
	programs->config.exact = programs->config.watch = programs->switch_stacks = true;
	programs->config.arguments = opts->watch->arguments;
	patterns__install(programs, opts->filter);
	programs__expect(programs, TRAFFIC_BRISK);
	programs__tick_within(programs, opts->watch->slow_ns, TICKS_A_CALL);
	programs__pick(programs, on_watchpoint);
	return true;
}

const struct source watch_source = {
	.choose = choose,
	.decode = { [RECORD_WATCH_HIT] = timed_calls__decode_hit,
		    [RECORD_WATCH_BEGIN] = timed_calls__decode_begin,
		    [RECORD_WATCH_END] = timed_calls__decode_end,
		    [RECORD_WATCH_OBJECT] = decode_object,
		    [RECORD_WATCH_FRAME] = decode_frame,
		    [RECORD_WATCH_SEEN] = decode_seen },
	.wants_calls = watchlist__starts_probed,
	.found = found,
	.image_ended = image_ended,
	.lost = lost,
	.tend = watchlist__tend,
	.detach = watchlist__disarm,
	.finish = finish,
	.own = { sizeof(struct hashmap), timed_calls__release },
	.thread = { sizeof(struct watcher), release_watcher },
	.image = { sizeof(struct watchlist), watchlist__release },
};
