// SPDX-License-Identifier: MIT
#include "sources/watch/timed_calls.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"

#define MAX_OPEN_CALLS 262144

#define NR_MARKS    256
#define MARK_GAP_NS (5 * NS_PER_MS)

/* Below this share of the time, what a program has left under probes is lost in their price's
 * error.
 */
#define LEAST_PROGRESS 0.1

/* The calls that one function has begun in one process. */
struct tally {
	u64 begun;
	struct mark {
		u64 ns, begun; /* before the call that began then */
	} marks[NR_MARKS];     /* the last few, in a ring */
	size_t nr_marks;
	double rate; /* a nanosecond, in the current gap */
};

static struct hashmap *calls_of(struct source_state *self)
{
	return &((struct watch_state *)self->own)->calls;
}

static u64 key_of(u32 image, u64 frame)
{
	return frame ^ image * 0x9e3779b97f4a7c15;
}

static void open_call__free(struct open_call *call)
{
	vec__free(&call->shares);
	vec__free(&call->awaits);
	free(call->arguments);
	free(call->results);
	free(call);
}

struct open_call *timed_calls__by_key(struct source_state *self, u64 key)
{
	return hashmap__get(calls_of(self), key);
}

struct open_call *timed_calls__find(struct source_state *self, u32 image, u64 frame)
{
	return timed_calls__by_key(self, key_of(image, frame));
}

static int push_untimed(struct source_state *self, u32 pid, function_ref function, u64 count)
{
	struct event event = { EVENT_UNTIMED_CALLS, pid, pid,
			       .untimed_calls = { function, count } };

	return count ? stream__push(self->stream, &event) : 0;
}

int timed_calls__close(struct source_state *self, struct open_call *call, u64 end_ns,
		       enum return_how how)
{
	int err = breakdown__report(self, call, MAX(end_ns, call->start_ns), how,
				    ((struct watch_state *)self->own)->pickers);

	open_call__free(hashmap__remove(calls_of(self), call->key));
	return err;
}

int timed_calls__give_up(struct source_state *self, struct open_call *call)
{
	int err = push_untimed(self, call->who.pid, call->function, 1);

	return err ?: timed_calls__close(self, call, call->seen_ns, HOW_UNKNOWN);
}

static void tally__count(struct tally *tally, u64 now)
{
	if (!tally->nr_marks ||
	    now - tally->marks[(tally->nr_marks - 1) % NR_MARKS].ns >= MARK_GAP_NS)
		tally->marks[tally->nr_marks++ % NR_MARKS] = (struct mark){ now, tally->begun };
	tally->begun++;
}

/* How fast they would have begun during the burst, but for the probes. */
static double tally__rate(const struct tally *tally, const struct burst *burst, u64 now)
{
	size_t first = tally->nr_marks - MIN(tally->nr_marks, NR_MARKS);

	for (size_t i = first; i < tally->nr_marks; i++) {
		const struct mark *mark = &tally->marks[i % NR_MARKS];
		u64 since = i && i == first ? mark->ns : burst->start_ns;
		double cost = burst->cost_ns / (double)MAX(now - burst->start_ns, 1);

		if (mark->ns >= burst->start_ns)
			return (double)(tally->begun - mark->begun) / (double)MAX(now - since, 1) /
			       MAX(1 - cost, LEAST_PROGRESS);
	}
	return 0;
}

int timed_calls__open(struct source_state *self, struct watchlist *list, u64 frame,
		      const struct open_call *call)
{
	u64 key = key_of(call->who.image, frame);
	struct open_call *old = timed_calls__by_key(self, key), *new;
	int err = old ? timed_calls__give_up(self, old) : 0;

	if (err || list->pauses)
		return err;
	tally__count(hashmap__object(&list->tallies, call->function, sizeof(struct tally)),
		     call->start_ns);
	if (calls_of(self)->len >= MAX_OPEN_CALLS)
		return push_untimed(self, call->who.pid, call->function, 1)
			       ?: stream__note(self->stream, &call->who,
					       "too many watched calls ran at once");
	new = hashmap__slot(calls_of(self), key)->pointer = xmemdup(call, sizeof(*call));
	new->key = key;
	new->frame = frame;
	new->looked_ns = call->start_ns;
	return 0;
}

int timed_calls__decode_begin(struct source_state *self, const struct record *record, size_t size)
{
	struct watchlist *list = hashmap__get(&self->images, record->who.image);
	const struct watch_frame_record *frame = (const void *)record;
	struct open_call call = {
		.who = record->who,
		.function = image__function_ref(self->stream,
						images__find(self->stream, record->who.image),
						frame->function),
		.start_ns = record->ts,
		.probed = true,
		.may_suspend = frame->generator,
	};
	int chosen = list ? watchlist__choose(self, call.function) : 0;

	return chosen <= 0 ? chosen : timed_calls__open(self, list, frame->frame, &call);
}

int timed_calls__decode_end(struct source_state *self, const struct record *record, size_t size)
{
	const struct watch_frame_record *frame = (const void *)record;
	struct open_call *call = timed_calls__find(self, record->who.image, frame->frame);

	if (!call)
		return 0;
	return record->detail == END_UNKNOWN
		       ? timed_calls__give_up(self, call)
		       : timed_calls__close(self, call, record->ts, record->detail);
}

typedef VEC(struct open_call *) call_list;

static void list_calls(struct source_state *self, u32 image, call_list *calls)
{
	hashmap__for_each(calls_of(self), entry)
		if (((struct open_call *)entry->pointer)->who.image == image)
			vec__push(calls, entry->pointer);
}

static void lose_track(struct watchlist *list)
{
	vec__for_each(&list->functions, watched) {
		watched->references = UNKNOWN_REFERENCES;
		watched->last_ended = 0;
	}
}

int timed_calls__abandon(struct source_state *self, u32 image, u32 tid)
{
	struct watchlist *list = hashmap__get(&self->images, image);
	scoped(vec__release) call_list calls = {};
	int err = 0;

	if (!list)
		return 0;
	lose_track(list);
	list_calls(self, image, &calls);
	vec__for_each(&calls, call)
		if (!err && (tid ? (*call)->who.tid == tid : !(*call)->probed || list->pauses))
			err = timed_calls__give_up(self, *call);
	return err;
}

static int report_gap(struct source_state *self, struct watchlist *list, u64 now)
{
	double gap_ns = (double)(now - MIN(list->paused_ns, now));
	int err = 0;

	hashmap__for_each(&list->tallies, entry)
		err = err
			      ?: push_untimed(
					 self, list->image->python.pid, entry->key,
					 llround(((struct tally *)entry->pointer)->rate * gap_ns));
	list->paused_ns = now;
	return err;
}

static int pause_list(struct source_state *self, struct watchlist *list, const struct burst *burst,
		      u64 now)
{
	if (list->pauses++)
		return 0;
	list->paused_ns = now;
	hashmap__for_each(&list->tallies, entry)
		((struct tally *)entry->pointer)->rate = tally__rate(entry->pointer, burst, now);
	return timed_calls__abandon(self, list->image->number, 0);
}

static int resume_list(struct source_state *self, struct watchlist *list, u64 now)
{
	if (!list->pauses || --list->pauses)
		return 0;
	lose_track(list);
	return report_gap(self, list, now);
}

int timed_calls__lifted(struct source_state *self, struct known_image *image,
			const struct burst *burst, u64 now)
{
	struct watchlist *list = hashmap__get(&self->images, image->number);
	int err = 0;

	if (!list || list->lifted == !!burst)
		return 0;
	list->lifted = burst;
	hashmap__for_each(&self->images, entry) {
		struct watchlist *member = entry->pointer;

		if (!err && member->family == list->family)
			err = burst ? pause_list(self, member, burst, now)
				    : resume_list(self, member, now);
	}
	return err;
}

int timed_calls__finish(struct source_state *self, struct watchlist *list, u64 now)
{
	scoped(vec__release) call_list calls = {};
	int err = timed_calls__lifted(self, list->image, NULL, now);

	if (!err && list->pauses)
		err = report_gap(self, list, now);
	list_calls(self, list->image->number, &calls);
	vec__for_each(&calls, call)
		if (!err)
			err = (*call)->missed || (*call)->over_ns
				      ? timed_calls__give_up(self, *call)
				      : timed_calls__close(self, *call, now, HOW_UNKNOWN);
	return err;
}

void timed_calls__release(void *state)
{
	struct watch_state *watch = state;

	hashmap__free_with(&watch->calls, open_call__free);
	hashmap__drop(&watch->choices);
	hashmap__drop(&watch->own);
	picker__free(&watch->pickers[0]);
	picker__free(&watch->pickers[1]);
}
