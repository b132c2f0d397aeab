// SPDX-License-Identifier: MIT
#include "sources/watch/watch_hits.h"

#include "base/clock.h"

/* A thread may have a watchpoint twice, and an instruction may be read twice. */
#define SAME_START_NS (50 * NS_PER_US)

/* The instructions of one `await` lie within so many bytes. */
#define AWAIT_SIZE 16

#define ENDED_UNSEEN "a call ended unseen, and something kept its frame"
#define BEGAN_UNSEEN "a call began unseen"

struct hit {
	struct source_state *self;
	struct watchlist *list;
	struct watched *watched;
	const struct code_shape *shape;
	const struct plan *plan;
	const struct watch_hit_record *record;
	struct open_call *call; /* of its frame, or NULL */
};

static int begin(const struct hit *hit)
{
	const struct watch_hit_record *record = hit->record;
	struct open_call call = {
		.who = record->head.who,
		.function = hit->watched->function,
		.start_ns = record->head.ts,
		.may_suspend = hit->shape->is_generator,
		.caller = record->caller,
		.offset = record->caller_offset,
		.awaited = record->awaited,
		.may_end_unseen = !py_version__since(&hit->plan->version, 11),
	};

	hit->watched->last_begun = record->frame;
	return timed_calls__open(hit->self, hit->list, record->frame, &call);
}

static int end(const struct hit *hit)
{
	const struct watch_hit_record *record = hit->record;
	bool raised = record->raising || record->head.detail == WATCH_RERAISE;

	if (!hit->call)
		return 0;
	return timed_calls__close(hit->self, hit->call, record->head.ts,
				  raised ? HOW_EXCEPTION : HOW_RETURN);
}

static int give_up(struct source_state *self, struct open_call *call)
{
	return stream__note(self->stream, &call->who, ENDED_UNSEEN)
		       ?: timed_calls__give_up(self, call);
}

int watch_hits__miss(struct source_state *self, struct open_call *call)
{
	watchlist__fall_back(self, hashmap__get(&self->images, call->who.image), ENDED_UNSEEN);
	return give_up(self, call);
}

static int miss(const struct hit *hit, struct open_call *call)
{
	const struct armed_code *armed = hit->watched->armed;
	bool improved = armed->sites.wants_function || call->start_ns < armed->moved_ns;

	if (!armed->sites.misses_close && !improved)
		return watch_hits__miss(hit->self, call);
	return give_up(hit->self, call);
}

/*
 * The frame is being made or torn down. It takes a reference as it is made, and from 3.12 another
 * if it outlives its call, as in a traceback.
 */
static int on_counted(const struct hit *hit)
{
	const struct watch_hit_record *record = hit->record;
	struct watched *watched = hit->watched;
	u32 before = watched->references;

	if (record->head.detail != WATCH_CODE)
		return record->head.detail == WATCH_START ? 0 : end(hit);
	watched->references = record->references;
	if (record->head.ts < watched->counted_ns || !record->frame || record->references == before)
		return 0;
	if (!hit->call && record->references == before + 1 && !record->raising)
		return begin(hit);
	if (record->references == before - 1)
		watched->last_ended = record->frame;
	return end(hit);
}

/* A frame makes one call at a time, so its last is over. */
static struct open_call *superseded(const struct hit *hit)
{
	const struct watch_hit_record *record = hit->record;
	struct open_call *last =
		timed_calls__find(hit->self, record->head.who.image, hit->watched->last_begun);

	if (hit->call || hit->shape->is_generator || !record->caller)
		return hit->call;
	return last && last->caller == record->caller ? last : NULL;
}

static int on_start(const struct hit *hit)
{
	const struct watch_hit_record *record = hit->record;
	struct armed_code *armed = hit->watched->armed;
	struct open_call *over = superseded(hit);
	int err;

	if (record->offset >= hit->shape->start ||
	    (hit->call && record->head.ts - hit->call->start_ns < SAME_START_NS))
		return 0;
	err = over ? miss(hit, over) : 0;
	if (err || hit->list->probed)
		return err;
	err = begin(hit);
	if (armed->sites.wants_function) {
		armed->shape.function = record->function;
		watchlist__rearm(hit->self, hit->list, hit->watched);
	}
	return err;
}

/* A function's own frame is torn down next, unless something keeps it. */
static int on_exit_instruction(const struct hit *hit)
{
	const struct watch_hit_record *record = hit->record;

	if (py_version__since(&hit->plan->version, 11))
		return plan__in_loop(hit->plan, record->ip - hit->list->image->python.bias)
			       ? end(hit)
			       : 0;
	return !record->in_try && (hit->shape->is_generator || record->frame_references > 1)
		       ? end(hit)
		       : 0;
}

/* Is the frame freed as its call ends, and not by something that had kept it or its generator? */
static bool is_prompt(const struct hit *hit)
{
	const struct watch_hit_record *record = hit->record;
	const struct open_call *call = hit->call;
	bool at_caller = record->caller == call->caller &&
			 abs(record->caller_offset - call->offset) <=
				 (hit->shape->is_generator ? AWAIT_SIZE : 0);

	if (py_version__since(&hit->plan->version, 11))
		return record->head.detail == WATCH_CLEAR || record->frame_references ||
		       (call->awaited && at_caller);
	if (!hit->shape->is_generator || call->awaited)
		return at_caller;
	return !call->raised || code_shape__returns_at(hit->shape, record->offset);
}

static int interpret(const struct hit *hit)
{
	if (code_shape__is_counted(hit->plan, hit->shape))
		return on_counted(hit);
	if (hit->record->head.detail == WATCH_START)
		return on_start(hit);
	if (!hit->call)
		return 0;
	switch (hit->record->head.detail) {
	case WATCH_RETURN:
	case WATCH_RERAISE:
		return on_exit_instruction(hit);
	case WATCH_RAISE:
		hit->call->raised = true;
		return hit->record->in_try ? 0 : end(hit);
	case WATCH_UNWOUND:
		return end(hit);
	default:
		return is_prompt(hit) ? end(hit) : miss(hit, hit->call);
	}
}

/* The code has been freed, and perhaps other code made in its place. */
static bool is_gone(const struct watch_hit_record *record, const struct code_shape *shape)
{
	if (record->head.detail == WATCH_CODE)
		return !record->references && !record->frame;
	return record->head.detail == WATCH_START && record->name != shape->name;
}

int watch_hits__decode(struct source_state *self, const struct record *record, size_t size)
{
	struct hit hit = { self, hashmap__get(&self->images, record->who.image),
			   .record = (const void *)record };

	hit.watched = hit.list ? watchlist__find(hit.list, hit.record->code) : NULL;
	if (!hit.watched)
		return 0;
	hit.shape = &hit.watched->armed->shape;
	hit.plan = hit.list->image->python.interpreter->plan;
	if (is_gone(hit.record, hit.shape)) {
		watchlist__forget(self, hit.list, hit.watched);
		return 0;
	}
	hit.call = timed_calls__find(self, record->who.image, hit.record->frame);
	if (hit.call && hit.call->function != hit.watched->function &&
	    record->detail != WATCH_START)
		hit.call = NULL;
	return hit.list->pauses ? 0 : interpret(&hit);
}

/* One that was running when it was armed is no surprise, but the next in its place is. */
int watch_hits__check_stray(struct source_state *self, const struct watch_frame_record *frame)
{
	struct watchlist *list = hashmap__get(&self->images, frame->head.who.image);
	const struct watched *watched = list ? watchlist__find(list, frame->code) : NULL;

	if (!watched || list->pauses || watched->last_ended != frame->frame)
		return 0;
	watchlist__fall_back(self, list, BEGAN_UNSEEN);
	return stream__note(self->stream, &frame->head.who, BEGAN_UNSEEN);
}
