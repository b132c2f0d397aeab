// SPDX-License-Identifier: MIT
#include "sources/timed_calls.h"

#include "base/alloc.h"
#include "base/clock.h"

#define MAX_OPEN_CALLS 262144

/* In 3.11 a coroutine takes two references, this soon after one another. */
#define SAME_CALL_NS (200 * NS_PER_US)

/* So many more coroutines may seem to run than there are references, before that is a pattern. */
#define LOST_COROUTINES 4

#define UNPROVEN                                                                                    \
	"a reference to a watched function was not seen to be a call, and is not counted: a short " \
	"call that raised, or a look at its code"

#define JUMPED                                                                              \
	"the references to a watched function changed by several at once; if that was not " \
	"the program's doing, calls are missing"

/* After a loss, which has been reported. No next hit is one away from it. */
#define UNKNOWN_REFERENCES (UINT32_MAX / 2)

/* A frame that C code has called has no caller, so its thread stands for that. */
static u64 key_of(const struct who *who, u64 frame, u64 code)
{
	return (frame ?: who->tid) ^ (code + who->image) * 0x9e3779b97f4a7c15;
}

static void open_call__free(struct open_call *call)
{
	vec__free(&call->shares);
	arguments__free(&call->arguments);
	free(call);
}

DEFINE_CLEANUP(struct open_call *, open_call__free)

static struct watcher *watcher_of(struct source_state *self, u32 tid)
{
	return source__thread(self, tid);
}

/* The thread has dropped a reference to the function, and it may have been a traceback's. */
static void mark_released(struct source_state *self, u32 tid, function_ref function, u64 now)
{
	vec__for_each(&watcher_of(self, tid)->running, key) {
		struct open_call *call = hashmap__get(self->own, *key);

		if (call && call->seen_ns && call->function == function && !call->released_ns)
			call->released_ns = now;
	}
}

static int close_call(struct source_state *self, u64 key, u64 end_ns, enum return_how how)
{
	cleanup(open_call__free) struct open_call *call = hashmap__remove(self->own, key);
	struct watchlist *list = hashmap__get(&self->images, call->who.image);

	if (list && call->probed)
		list->open_calls--;
	if (how == HOW_UNKNOWN && !call->probed && !call->seen_ns)
		return stream__note(self->stream, &call->who, UNPROVEN);
	return breakdown__report(self, call, MAX(end_ns, call->start_ns), how);
}

int timed_calls__close_late(struct source_state *self, struct open_call *call)
{
	return close_call(self, call->key, call->released_ns ?: call->seen_ns,
			  call->released_ns && call->seen_ns ? HOW_EXCEPTION : HOW_UNKNOWN);
}

static int open_call(struct source_state *self, const struct open_call *call)
{
	struct open_call *old = hashmap__get(self->own, call->key);
	int err = old ? timed_calls__close_late(self, old) : 0;
	struct watchlist *list = hashmap__get(&self->images, call->who.image);

	if (((struct hashmap *)self->own)->len >= MAX_OPEN_CALLS)
		return err
			       ?: stream__note(self->stream, &call->who,
					       "too many watched calls ran at once");
	hashmap__slot(self->own, call->key)->pointer = xmemdup(call, sizeof(*call));
	if (list && call->probed)
		list->open_calls++;
	return err;
}

static int on_reference_taken(struct source_state *self, struct watchlist *list,
			      struct watched *watched, const struct watch_hit_record *hit)
{
	const struct py_version *version = &list->image->python.interpreter->plan->version;
	struct open_call call = {
		key_of(&hit->head.who, hit->caller, watched->definition.code),
		hit->head.who,
		watched->function,
		hit->head.ts,
		.may_suspend = watched->definition.is_coroutine,
		.is_coroutine = watched->definition.is_coroutine,
		.offset = hit->offset,
	};
	const struct open_call *old = hashmap__get(self->own, call.key);

	watcher_of(self, call.who.tid)->last_taken = watched->function;
	if (old && !old->missed_ns && definitions__frames_are_copied(version) &&
	    (old->offset == hit->offset) != call.is_coroutine)
		return 0;
	if (old && call.is_coroutine && old->offset == hit->offset &&
	    call.start_ns - old->start_ns < SAME_CALL_NS)
		return 0;
	watched->begun += call.is_coroutine;
	if (watched->begun > 2 * watched->ended + watched->references + LOST_COROUTINES) {
		watchlist__fall_back(
			self, list,
			"a coroutine is not awaited where it is made, as when it is a task");
		return stream__note(self->stream, &call.who,
				    "calls were missed on the way to exact probes")
			       ?: timed_calls__abandon(self, call.who.image, 0);
	}
	return open_call(self, &call);
}

static int on_reference_dropped(struct source_state *self, struct watchlist *list,
				struct watched *watched, const struct watch_hit_record *hit)
{
	const struct py_version *version = &list->image->python.interpreter->plan->version;
	u64 key = key_of(&hit->head.who, hit->caller, watched->definition.code);
	struct open_call *call = hashmap__get(self->own, key);

	if (call &&
	    (call->is_coroutine || definitions__is_one_call(version, hit->offset - call->offset))) {
		watched->ended++;
		return close_call(self, key, hit->head.ts, HOW_RETURN);
	}
	if (call && !call->seen_ns)
		return close_call(self, key, hit->head.ts, HOW_UNKNOWN);
	if (call && call->missed_ns)
		return close_call(self, key, call->missed_ns, HOW_EXCEPTION);
	mark_released(self, hit->head.who.tid, watched->function, hit->head.ts);
	return 0;
}

int timed_calls__decode_hit(struct source_state *self, const struct record *record, size_t size)
{
	struct watchlist *list = hashmap__get(&self->images, record->who.image);
	const struct watch_hit_record *hit = (const void *)record;
	struct watched *watched = NULL;
	u32 before;

	for (size_t i = 0; list && i < list->functions.len; i++)
		if (list->functions.items[i].definition.counter == hit->counter)
			watched = &list->functions.items[i];
	if (!watched)
		return 0;
	before = record->ts < watched->counted_ns ? hit->references : watched->references;
	watched->references = hit->references;
	if (!hit->references)
		watchlist__forget(list, watched);
	else if (hit->references == before + 1)
		return on_reference_taken(self, list, watched, hit);
	else if (hit->references == before - 1)
		return on_reference_dropped(self, list, watched, hit);
	else if (hit->references != before && before != UNKNOWN_REFERENCES)
		return stream__note(self->stream, &record->who, JUMPED);
	return 0;
}

int timed_calls__decode_begin(struct source_state *self, const struct record *record, size_t size)
{
	const struct watchlist *list = hashmap__get(&self->images, record->who.image);
	const struct watch_frame_record *frame = (const void *)record;
	struct open_call call = {
		key_of(&record->who, frame->frame, 0),
		record->who,
		image__function_ref(self->stream, images__find(self->stream, record->who.image),
				    frame->function),
		record->ts,
		.probed = true,
		.may_suspend = frame->generator,
	};
	const struct function *function = catalog__function(self->stream->catalog, call.function);

	/* While a process has both, its watchpoint has just seen the same call. */
	if (list && !list->probes_only &&
	    watcher_of(self, record->who.tid)->last_taken == call.function)
		return 0;
	if (!(filter__verdict(self->opts->filter, function) & VERDICT_ONLY))
		return 0;
	return open_call(self, &call);
}

int timed_calls__decode_end(struct source_state *self, const struct record *record, size_t size)
{
	u64 key = key_of(&record->who, ((const struct watch_frame_record *)record)->frame, 0);

	if (!hashmap__find(self->own, key))
		return 0;
	return close_call(self, key, record->ts, record->detail);
}

struct open_call *timed_calls__find(struct source_state *self,
				    const struct watch_frame_record *frame)
{
	const struct who *who = &frame->head.who;

	return hashmap__get(self->own, key_of(who, frame->frame, 0))
		       ?: hashmap__get(self->own, key_of(who, frame->caller, frame->code));
}

typedef VEC(struct open_call *) call_list;

static void list_calls(struct source_state *self, u32 image, call_list *calls)
{
	hashmap__for_each((struct hashmap *)self->own, entry)
		if (!image || ((struct open_call *)entry->pointer)->who.image == image)
			vec__push(calls, entry->pointer);
}

int timed_calls__abandon(struct source_state *self, u32 image, u32 tid)
{
	struct watchlist *list = hashmap__get(&self->images, image);
	scoped(vec__release) call_list calls = {};
	int err = 0;

	if (!list)
		return 0;
	vec__for_each(&list->functions, watched)
		watched->references = UNKNOWN_REFERENCES;
	list_calls(self, image, &calls);
	vec__for_each(&calls, call)
		if (!err && (tid ? (*call)->who.tid == tid : !(*call)->probed))
			err = timed_calls__close_late(self, *call);
	return err;
}

int timed_calls__finish(struct source_state *self, u32 image, u64 now)
{
	scoped(vec__release) call_list calls = {};
	int err = 0;

	list_calls(self, image, &calls);
	for (size_t i = 0; !err && i < calls.len; i++) {
		struct open_call *call = calls.items[i];

		err = call->released_ns || call->missed_ns
			      ? timed_calls__close_late(self, call)
			      : close_call(self, call->key, now, HOW_UNKNOWN);
	}
	return err;
}

void timed_calls__release(void *state)
{
	struct hashmap *calls = state;

	hashmap__for_each(calls, entry)
		open_call__free(entry->pointer);
	hashmap__drop(calls);
}
