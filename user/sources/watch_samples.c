// SPDX-License-Identifier: MIT
#include "sources/watch_samples.h"

#include "base/alloc.h"
#include "decode/stacks.h"
#include "event_record.h"
#include "python/live/arguments.h"

/* Beyond so many places in one call, time in a new one is told without a stack. */
#define MAX_SHARES 512

struct watcher *watch_samples__watcher(struct stream *stream, u32 tid)
{
	struct hashmap_entry *entry = hashmap__slot(&stream->watchers, tid);

	return entry->pointer = entry->pointer ?: xnew(struct watcher);
}

int watch_samples__decode_object(struct stream *stream, const struct record *record, size_t size)
{
	vec__push(&watch_samples__watcher(stream, record->who.tid)->objects,
		  *(const struct watch_object_record *)record);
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

int watch_samples__decode_frame(struct stream *stream, const struct record *record, size_t size)
{
	struct watcher *watcher = watch_samples__watcher(stream, record->who.tid);
	const struct known_image *image = images__find(stream, record->who.image);
	const struct watch_frame_record *frame = (const void *)record;
	struct open_call *call = timed_calls__find(stream, frame);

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

static struct share *find_share(struct open_call *call, struct share like)
{
	vec__for_each(&call->shares, share)
		if (share->kind == like.kind && share->stack == like.stack &&
		    share->reason == like.reason)
			return share;
	return NULL;
}

static void add_share(struct open_call *call, struct share share)
{
	struct share *known = find_share(call, share);

	if (!known && call->shares.len >= MAX_SHARES) {
		share.stack = 0;
		known = find_share(call, share);
	}
	if (known)
		known->duration_ns += share.duration_ns;
	else
		vec__push(&call->shares, share);
}

static void end_wait(struct stream *stream, struct watcher *watcher, u64 now)
{
	if (!watcher->waiting_since)
		return;
	watcher->wait.duration_ns = now - MIN(watcher->waiting_since, now);
	watcher->waiting_since = 0;
	vec__for_each(&watcher->running, key) {
		struct open_call *call = hashmap__get(&stream->open_calls, *key);

		if (call && call->seen_ns) {
			add_share(call, watcher->wait);
			call->seen_ns = now;
		}
	}
}

/* A call that has gone from its own stack is over; one on another greenlet's is only suspended. */
static int miss_calls(struct stream *stream, const struct watcher *watcher,
		      const struct watch_seen_record *seen)
{
	int err = 0;

	vec__for_each(&watcher->running, key) {
		struct open_call *call = hashmap__get(&stream->open_calls, *key);

		if (err || !call || !call->seen_ns || call->seen_ns == seen->head.ts)
			continue;
		if (seen->root && call->root != seen->root)
			call->may_suspend = true;
		else if (!call->probed && call->released_ns)
			err = timed_calls__close_late(stream, call);
		else if (!call->probed && !call->is_coroutine)
			call->missed_ns = seen->head.ts;
	}
	return err;
}

int watch_samples__decode_seen(struct stream *stream, const struct record *record, size_t size)
{
	struct watcher *watcher = watch_samples__watcher(stream, record->who.tid);
	const struct watch_seen_record *seen = (const void *)record;
	struct share tick = { SHARE_RUNNING, WAIT_OTHER, stacks__take(stream, record),
			      NS_PER_SEC / stream->programs->tick_hz };
	typeof(watcher->running) spare = watcher->running;
	int err;

	end_wait(stream, watcher, record->ts);
	if (record->detail == AT_SWITCH_IN)
		return 0;
	vec__for_each(&watcher->arriving, key) {
		struct open_call *call = hashmap__get(&stream->open_calls, *key);

		if (!call)
			continue;
		call->seen_ns = record->ts;
		call->root = seen->root;
		call->released_ns = call->missed_ns = 0;
		if (record->detail == AT_TICK)
			add_share(call, tick);
	}
	err = miss_calls(stream, watcher, seen);
	watcher->running = watcher->arriving;
	watcher->arriving = spare;
	watcher->arriving.len = 0;
	if (record->detail == AT_SWITCH_OUT) {
		watcher->wait = (struct share){ SHARE_WAITING, seen->reason, .stack = tick.stack };
		watcher->waiting_since = record->ts;
	}
	return err;
}

void watch_samples__released(struct stream *stream, u32 tid, function_ref function, u64 now)
{
	vec__for_each(&watch_samples__watcher(stream, tid)->running, key) {
		struct open_call *call = hashmap__get(&stream->open_calls, *key);

		if (call && call->seen_ns && call->function == function && !call->released_ns)
			call->released_ns = now;
	}
}

/* Waits are measured, so the samples share out the rest, unless the call may have been suspended.
 */
static void balance(struct open_call *call, stack_ref own, u64 duration_ns)
{
	u64 waiting = 0, sampled = 0, rest;

	vec__for_each(&call->shares, share)
		*(share->kind == SHARE_WAITING ? &waiting : &sampled) += share->duration_ns;
	rest = duration_ns - MIN(waiting, duration_ns);
	if (rest > sampled && (call->may_suspend || !sampled)) {
		vec__push(&call->shares,
			  (struct share){ call->may_suspend ? SHARE_SUSPENDED : SHARE_RUNNING,
					  WAIT_OTHER, own, rest - sampled });
		return;
	}
	vec__for_each(&call->shares, share)
		if (share->kind == SHARE_RUNNING && sampled)
			share->duration_ns = (unsigned __int128)share->duration_ns * rest / sampled;
}

/* The part of a stack inside the call that leads to it. */
static stack_ref stack_of(struct catalog *catalog, const struct open_call *call)
{
	struct stack stack =
		catalog__stack(catalog, call->shares.len ? call->shares.items->stack : 0);

	while (stack.len && stack.frames[stack.len - 1].function != call->function)
		stack.len--;
	if (!stack.len)
		return catalog__add_stack(catalog, &(struct frame){ call->function, 0 }, 1);
	return catalog__add_stack(catalog, stack.frames, stack.len);
}

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return COMPARE(b->duration_ns, a->duration_ns);
}

int watch_samples__report(struct stream *stream, struct open_call *call, u64 end_ns,
			  enum return_how how)
{
	const struct watch_opts *opts = stream->opts->watch;
	struct watcher *watcher = hashmap__get(&stream->watchers, call->who.tid);
	scoped(vec__release) VEC(struct call_argument) arguments = {};
	struct timed_call timed = { call->who.pid,  call->who.tid,	     call->function,
				    call->start_ns, end_ns - call->start_ns, .how = how };

	timed.slow = timed.duration_ns >= opts->slow_ns;
	if (!timed.slow)
		return opts->on_call(opts->context, &timed);
	/* It may be waiting still, as the capture ends. */
	if (watcher && watcher->waiting_since && watcher->waiting_since == call->seen_ns) {
		watcher->wait.duration_ns = end_ns - MIN(call->seen_ns, end_ns);
		add_share(call, watcher->wait);
	}
	vec__sort(&call->shares, compare_shares);
	timed.stack = stack_of(stream->catalog, call);
	balance(call, timed.stack, timed.duration_ns);
	vec__sort(&call->shares, compare_shares);
	vec__for_each(&call->arguments, argument)
		vec__push(&arguments, (struct call_argument){ argument->name, argument->value,
							      argument->json });
	timed.shares = call->shares.items;
	timed.nr_shares = call->shares.len;
	timed.arguments = arguments.items;
	timed.nr_arguments = arguments.len;
	return opts->on_call(opts->context, &timed);
}

static void watcher__free(struct watcher *watcher)
{
	if (!watcher)
		return;
	vec__free(&watcher->objects);
	vec__free(&watcher->arriving);
	vec__free(&watcher->running);
	free(watcher);
}

void watch_samples__forget_thread(struct stream *stream, u32 tid)
{
	watcher__free(hashmap__remove(&stream->watchers, tid));
}

void watch_samples__free(struct stream *stream)
{
	hashmap__for_each(&stream->watchers, entry)
		watcher__free(entry->pointer);
	hashmap__drop(&stream->watchers);
}
