// SPDX-License-Identifier: MIT
/*
 * Finds the tasks that keep an event loop from running.
 *
 * The ends of a loop's turn are known exactly. Which task runs within it is known only where a tick
 * or a context switch falls, so the line between two tasks is drawn halfway between such moments.
 */
#include "base/clock.h"
#include "decode/images.h"
#include "decode/stacks.h"
#include "python/live/live.h"
#include "records/sched.h"
#include "records/stall.h"
#include "sources/source.h"

#define TICKS_A_STALL 5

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

static void turn__release(void *state)
{
	struct turn *turn = state;

	hashmap__drop(&turn->weights);
	strbuf__free(&turn->name);
}

static u64 shortest_stall(const struct capture_opts *opts)
{
	return (opts->filter ? opts->filter->min_duration_ns : 0) ?: 20 * NS_PER_MS;
}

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

static int push_if_stall(struct source_state *self, struct turn *turn, u64 end_ns)
{
	struct event event = { EVENT_STALL, turn->who.pid, turn->who.tid, .ts = end_ns };

	if (turn->waiting_in)
		see(turn, end_ns);
	event.stack = heaviest(turn);
	event.stall.duration_ns = end_ns - MIN(turn->start_ns, end_ns);
	if (event.stall.duration_ns < shortest_stall(self->opts))
		return 0;
	event.stall.task = name_by_stack(self->stream->catalog, event.stack, turn->task);
	if (turn->task && turn->name.len && turn->named_ns <= turn->seen_ns)
		event.stall.task = turn->name.data;
	return event.stall.task ? stream__push(self->stream, &event) : 0;
}

static int decode_seen(struct source_state *self, const struct record *record, size_t size)
{
	const struct turn_record *seen = (const void *)record;
	stack_ref stack = stacks__take(self->stream, record);
	struct turn *turn = hashmap__get(&self->threads, record->who.tid);
	u64 start_ns = seen->start_ns;
	int err = 0;

	/* A later start means that the end of the last turn was lost. */
	if (turn && (start_ns > turn->seen_ns ||
		     (record->detail != AT_SWITCH_IN && turn->task != seen->task))) {
		if (start_ns <= turn->seen_ns)
			start_ns = turn->seen_ns / 2 + record->ts / 2;
		err = push_if_stall(self, turn,
				    start_ns == seen->start_ns ? turn->seen_ns : start_ns);
		source__forget_thread(self, record->who.tid);
		turn = NULL;
	}
	if (!turn) {
		turn = source__thread(self, record->who.tid);
		*turn = (struct turn){ record->who, seen->task, .start_ns = start_ns };
	}
	see(turn, record->ts);
	if (record->detail == AT_SWITCH_OUT)
		turn->waiting_in = stack;
	else if (record->detail == AT_TICK)
		hashmap__slot(&turn->weights, stack)->value += seen->weight_ns;
	return err;
}

/* Reads the names of the tasks that look like stalling, while they still run. */
static int name_tasks(struct source_state *self, u64 now)
{
	hashmap__for_each(&self->threads, entry) {
		struct turn *turn = entry->pointer;
		struct known_image *image = images__find(self->stream, turn->who.image);

		if (!turn->task || turn->named_ns || !image || !image->python.interpreter ||
		    now < turn->start_ns + shortest_stall(self->opts) / 8)
			continue;
		py_process__task_name(&image->python, turn->who.tid, &turn->name);
		turn->named_ns = clock__now();
	}
	return 0;
}

static int finish(struct source_state *self, u64 now)
{
	int err = 0;

	hashmap__for_each(&self->threads, entry)
		err = err ?: push_if_stall(self, entry->pointer, MAX(now, self->stream->now));
	return err;
}

static int end_turn(struct source_state *self, const struct record *record)
{
	struct turn *turn = hashmap__get(&self->threads, record->who.tid);

	return turn ? push_if_stall(self, turn, record->ts) : 0;
}

static int decode_over(struct source_state *self, const struct record *record, size_t size)
{
	int err = end_turn(self, record);

	source__forget_thread(self, record->who.tid);
	return err;
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (!(opts->extra_events & EXTRA_STALL))
		return false;
	programs->config.stalls = programs->switch_stacks = true;
	programs__expect(programs, TRAFFIC_BRISK);
	programs__tick_within(programs, shortest_stall(opts), TICKS_A_STALL);
	programs__pick(programs, on_poll);
	programs__pick(programs, on_poll_return);
	programs__pick(programs, on_turn_resumed);
	return true;
}

const struct source stalls_source = {
	.choose = choose,
	.decode = { [RECORD_TURN_SEEN] = decode_seen, [RECORD_TURN_OVER] = decode_over },
	.thread_ended = end_turn,
	.tend = name_tasks,
	.finish = finish,
	.thread = { sizeof(struct turn), turn__release },
};
