// SPDX-License-Identifier: MIT
#include "sources/stalls.h"

#include "base/alloc.h"
#include "decode/images.h"
#include "decode/stacks.h"
#include "event_record.h"
#include "python/live/live.h"

/* The task that a thread was last seen in. */
struct turn {
	struct who who;
	u64 task;
	u64 start_ns;
	u64 seen_ns;
	stack_ref waiting_in;	/* while it is off the CPU */
	struct hashmap weights; /* stack -> time */
	struct strbuf name;
	u64 named_ns; /* when the name had been read */
};

static void turn__free(struct turn *turn)
{
	hashmap__drop(&turn->weights);
	strbuf__free(&turn->name);
	free(turn);
}

DEFINE_CLEANUP(struct turn *, turn__free)

static void see(struct turn *turn, u64 now)
{
	if (turn->waiting_in)
		hashmap__slot(&turn->weights, turn->waiting_in)->value += now - turn->seen_ns;
	turn->waiting_in = 0;
	turn->seen_ns = now;
}

static stack_ref heaviest(const struct turn *turn)
{
	const struct hashmap_entry *best = NULL;

	hashmap__for_each(&turn->weights, entry)
		if (!best || entry->value > best->value)
			best = entry;
	return best ? best->key : 0;
}

/*
 * What a task without a name goes by: its outermost function, the user's own if there is one. NULL
 * for code that no event loop has called.
 */
static const char *name_by_stack(const struct catalog *catalog, stack_ref ref, bool is_task)
{
	struct stack stack = catalog__stack(catalog, ref);
	const struct function *best = NULL;

	for (size_t i = 0; i < stack.len; i++) {
		const struct function *function =
			catalog__function(catalog, stack.frames[i].function);

		if (!strcmp(function->module, "asyncio.events")) {
			is_task = true;
			best = NULL;
		} else if (!best ||
			   (best->origin != ORIGIN_OWN && function->origin == ORIGIN_OWN)) {
			best = function;
		}
	}
	return !is_task ? NULL : best ? best->name : "<callback>";
}

static int push_if_stall(struct stream *stream, struct turn *turn, u64 end_ns)
{
	struct event event = { EVENT_STALL, turn->who.pid, turn->who.tid, .ts = end_ns };

	if (turn->waiting_in)
		see(turn, end_ns);
	event.stack = heaviest(turn);
	event.stall.duration_ns = end_ns - MIN(turn->start_ns, end_ns);
	if (event.stall.duration_ns < capture_opts__stall_ns(stream->opts))
		return 0;
	event.stall.task = name_by_stack(stream->catalog, event.stack, turn->task);
	if (turn->task && turn->name.len && turn->named_ns <= turn->seen_ns)
		event.stall.task = turn->name.data;
	return event.stall.task ? stream__push(stream, &event) : 0;
}

int stalls__decode_seen(struct stream *stream, const struct record *record, size_t size)
{
	const struct turn_record *seen = (const void *)record;
	struct hashmap_entry *entry = hashmap__slot(&stream->turns, record->who.tid);
	stack_ref stack = stacks__take(stream, record);
	struct turn *turn = entry->pointer;
	u64 start_ns = seen->start_ns;
	int err = 0;

	/* A later start means that the end of the last turn was lost. */
	if (turn && (start_ns > turn->seen_ns ||
		     (record->detail != AT_SWITCH_IN && turn->task != seen->task))) {
		if (start_ns <= turn->seen_ns)
			start_ns = turn->seen_ns / 2 + record->ts / 2;
		err = push_if_stall(stream, turn,
				    start_ns == seen->start_ns ? turn->seen_ns : start_ns);
		turn__free(take(turn));
	}
	if (!turn) {
		turn = entry->pointer = xnew(struct turn);
		*turn = (struct turn){ record->who, seen->task, .start_ns = start_ns };
	}
	see(turn, record->ts);
	if (record->detail == AT_SWITCH_OUT)
		turn->waiting_in = stack;
	else if (record->detail == AT_TICK)
		hashmap__slot(&turn->weights, stack)->value +=
			NS_PER_SEC / stream->programs->tick_hz;
	return err;
}

int stalls__decode_over(struct stream *stream, const struct record *record, size_t size)
{
	cleanup(turn__free) struct turn *turn = hashmap__remove(&stream->turns, record->who.tid);

	return turn ? push_if_stall(stream, turn, record->ts) : 0;
}

void stalls__name_tasks(struct stream *stream, u64 now)
{
	hashmap__for_each(&stream->turns, entry) {
		struct turn *turn = entry->pointer;
		struct known_image *image = images__find(stream, turn->who.image);

		if (!turn->task || turn->named_ns || !image || !image->python.interpreter ||
		    now < turn->start_ns + capture_opts__stall_ns(stream->opts) / 8)
			continue;
		py_process__task_name(&image->python, turn->who.tid, &turn->name);
		turn->named_ns = clock__now();
	}
}

int stalls__finish(struct stream *stream, u64 now)
{
	int err = 0;

	hashmap__for_each(&stream->turns, entry)
		err = err ?: push_if_stall(stream, entry->pointer, MAX(now, stream->now));
	return err;
}

void stalls__free(struct stream *stream)
{
	hashmap__for_each(&stream->turns, entry)
		turn__free(entry->pointer);
	hashmap__drop(&stream->turns);
}
