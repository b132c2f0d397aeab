// SPDX-License-Identifier: MIT
/*
 * `watch`: the ticks and context switches inside a watched call show that it is really running, and
 * where its time goes. All of that is kept with the call, and dropped if it is quick.
 */
#include "decode/stacks.h"
#include "records/sched.h"
#include "sources/patterns.h"
#include "sources/values/plan.h"
#include "sources/watch/watch_hits.h"
#include "sources/watch/watch_looks.h"

/* So that the shortest slow call has one for sure. Each takes some 30 us of a deep stack. */
#define TICKS_A_CALL 1.25

/* A watchpoint may send a call's arguments again, but only the first are from its entry. */
static int decode_values(struct source_state *self, const struct record *record, size_t size)
{
	const struct values_record *values = (const void *)record;
	struct open_call *call = timed_calls__find(self, record->who.image, values->frame);
	struct kept_values **kept;

	if (!call)
		return 0;
	kept = record->detail == VALUES_AT_RETURN ? &call->results : &call->arguments;
	*kept = *kept ?: kept_values__new(values, size);
	return 0;
}

static int decode_frame(struct source_state *self, const struct record *record, size_t size)
{
	struct watcher *watcher = source__thread(self, record->who.tid);
	const struct watch_frame_record *frame = (const void *)record;
	struct open_call *call = timed_calls__find(self, record->who.image, frame->frame);

	if (call)
		vec__push(&watcher->arriving, call->key);
	return call ? 0 : watch_hits__check_stray(self, frame);
}

static void end_wait(struct source_state *self, struct watcher *watcher, u64 now)
{
	if (!watcher->waiting_since)
		return;
	watcher->wait.duration_ns = now - MIN(watcher->waiting_since, now);
	watcher->waiting_since = 0;
	vec__for_each(&watcher->running, key) {
		struct open_call *call = timed_calls__by_key(self, *key);

		if (call && call->seen_ns) {
			breakdown__add(self->stream->catalog, call, watcher->wait);
			call->seen_ns = now;
		}
	}
}

/* A call on another greenlet's stack is only suspended. */
static void miss_calls(struct source_state *self, const struct watcher *watcher,
		       const struct watch_seen_record *seen)
{
	vec__for_each(&watcher->running, key) {
		struct open_call *call = timed_calls__by_key(self, *key);

		if (!call || !call->seen_ns || call->seen_ns == seen->head.ts)
			continue;
		if (seen->root && call->root != seen->root)
			call->may_suspend = true;
		call->missed = !call->probed && !call->may_suspend;
	}
}

static int decode_seen(struct source_state *self, const struct record *record, size_t size)
{
	struct watcher *watcher = source__thread(self, record->who.tid);
	const struct watch_seen_record *seen = (const void *)record;
	struct share tick = { seen->collecting ? SHARE_COLLECTING : SHARE_RUNNING, WAIT_OTHER,
			      stacks__take(self->stream, record), seen->weight_ns };
	typeof(watcher->running) spare = watcher->running;

	end_wait(self, watcher, record->ts);
	if (record->detail == AT_SWITCH_IN)
		return 0;
	vec__for_each(&watcher->arriving, key) {
		struct open_call *call = timed_calls__by_key(self, *key);

		if (!call)
			continue;
		call->seen_ns = record->ts;
		call->root = seen->root;
		call->missed = false;
		if (record->detail == AT_TICK)
			breakdown__add(self->stream->catalog, call, tick);
	}
	miss_calls(self, watcher, seen);
	watcher->running = watcher->arriving;
	watcher->arriving = spare;
	watcher->arriving.len = 0;
	if (record->detail == AT_SWITCH_OUT) {
		watcher->wait = (struct share){ SHARE_WAITING, seen->reason, .stack = tick.stack };
		watcher->waiting_since = record->ts;
	}
	return 0;
}

static int image_ended(struct source_state *self, struct known_image *image, u64 now)
{
	struct watchlist *list = hashmap__get(&self->images, image->number);

	return list ? timed_calls__finish(self, list, now) ?: watchlist__end(self, list) : 0;
}

static int lost(struct source_state *self, const struct record *record)
{
	return timed_calls__abandon(self, record->who.image, record->who.tid);
}

static int finish(struct source_state *self, u64 now)
{
	int err = 0;

	hashmap__for_each(&self->images, entry)
		err = err ?: image_ended(self, ((struct watchlist *)entry->pointer)->image, now);
	return err;
}

static int tend(struct source_state *self, u64 now)
{
	int err = watchlist__tend(self, now);

	hashmap__for_each(&self->images, entry) {
		struct watchlist *list = entry->pointer;

		if (!err && list->switched)
			err = timed_calls__abandon(self, list->image->number, 0);
		list->switched = false;
	}
	return err ?: watch_looks__tend(self, now);
}

/* Every function that a list or a call names is among the choices. */
static void keep(struct source_state *self)
{
	struct catalog *catalog = self->stream->catalog;
	const struct watch_state *state = self->own;

	hashmap__for_each(&state->choices, choice)
		catalog__keep_function(catalog, choice->key);
	hashmap__for_each(&state->calls, entry) {
		const struct open_call *call = entry->pointer;

		vec__for_each(&call->shares, share)
			catalog__keep_stack(catalog, share->stack);
		vec__for_each(&call->awaits, sample)
			catalog__keep_stack(catalog, sample->stack);
	}
	hashmap__for_each(&self->threads, entry)
		catalog__keep_stack(catalog, ((struct watcher *)entry->pointer)->wait.stack);
}

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan)
{
	if (!plan || watchlist__starts_probed(self, plan))
		return;
	binary__add_sites(binary, PROBES_HINTS, programs__get(self->programs, on_module), plan,
			  SITES_MODULE, "starts of modules");
	if (!py_version__since(&plan->version, 11))
		binary__add_sites(binary, PROBES_HINTS, programs__get(self->programs, on_raise),
				  plan, SITES_RAISE, "exceptions");
}

static void release_watcher(void *state)
{
	struct watcher *watcher = state;

	vec__free(&watcher->arriving);
	vec__free(&watcher->running);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (!self->opts->watch)
		return false;
	programs->config.exact = programs->config.watch = programs->switch_stacks = true;
	value_plan__install(programs, self->opts->filter);
	patterns__install(programs, self->opts->filter);
	programs__expect(programs, TRAFFIC_BRISK);
	programs__tick_within(programs, self->opts->watch->slow_ns, TICKS_A_CALL);
	programs->uprobes = true;
	programs__pick(programs, on_module);
	programs__pick(programs, on_raise);
	programs__pick(programs, on_watchpoint);
	programs->watchpoints.follow = !self->opts->target.no_follow;
	return true;
}

const struct source watch_source = {
	.choose = choose,
	.decode = { [RECORD_WATCH_MODULE] = watchlist__decode_module,
		    [RECORD_WATCH_HIT] = watch_hits__decode,
		    [RECORD_WATCH_BEGIN] = timed_calls__decode_begin,
		    [RECORD_WATCH_END] = timed_calls__decode_end,
		    [RECORD_VALUES] = decode_values,
		    [RECORD_WATCH_FRAME] = decode_frame,
		    [RECORD_WATCH_SEEN] = decode_seen },
	.wants_calls = watchlist__starts_probed,
	.add_probes = add_probes,
	.found = watchlist__add,
	.forked = watchlist__inherit,
	.image_ended = image_ended,
	.lost = lost,
	.lifted = timed_calls__lifted,
	.tend = tend,
	.detach = watchlist__disarm,
	.finish = finish,
	.keep = keep,
	.own = { sizeof(struct watch_state), timed_calls__release },
	.thread = { sizeof(struct watcher), release_watcher },
	.image = { sizeof(struct watchlist), watchlist__release },
};
