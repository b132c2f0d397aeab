// SPDX-License-Identifier: MIT
#include "python/dump/snapshot.h"

#include "proc/proc.h"
#include "proc/thread.h"
#include "python/dump/frame_reader.h"
#include "python/dump/futex.h"
#include "python/live/asyncio.h"

/* Tries to read a stack while its thread is off its CPU. */
#define QUIET_ATTEMPTS 24
/* After those, how many readings must agree on a frame. */
#define BUSY_READINGS 16

struct stack_reading {
	struct process_snapshot *snapshot;
	struct remote remote;
	py_thread_list states;
	raw_frame_list frames;
	struct frame_reader reader;
};

static void stack_reading__free(struct stack_reading *reading)
{
	frame_reader__free(&reading->reader);
	vec__free(&reading->frames);
	vec__free(&reading->states);
	remote__close(&reading->remote);
}

static void clear_stack(struct thread_snapshot *thread)
{
	source_frames__free(&thread->stack);
	vec__free(&thread->held);
	thread->task = NULL;
	thread->is_blocked = false;
	thread->blocker = (struct blocker){};
}

static void find_task(struct stack_reading *reading, struct thread_snapshot *thread)
{
	/* This spares most threads a search of sys.modules. */
	if (!asyncio__outermost_coroutine(&reading->remote, &reading->frames))
		return;
	vec__for_each(&reading->states, state) {
		scoped(strbuf__free) struct strbuf name = {};

		if (state->tid == thread->tid &&
		    asyncio__put_task_name(&reading->remote, state, &name))
			thread->task = intern__text(&reading->snapshot->strings, name.data);
	}
}

/* Takes the outermost `count` of the frames just walked. */
static void resolve_stack(struct stack_reading *reading, struct thread_snapshot *thread,
			  size_t count)
{
	const raw_frame_list *frames = &reading->frames;

	clear_stack(thread);
	for (size_t i = 1; i <= count; i++)
		vec__push(&thread->stack,
			  frame_reader__read(&reading->reader, &frames->items[frames->len - i]));
}

static bool walk(struct stack_reading *reading, u32 tid)
{
	reading->reader.generation++;
	reading->frames.len = 0;
	remote__refresh(&reading->remote);
	return frames__walk_thread(&reading->remote, &reading->states, tid, &reading->frames);
}

static void find_wait(struct stack_reading *reading, struct thread_snapshot *thread, char state)
{
	u64 ident = 0;

	thread->state = state;
	thread->is_blocked =
		state != 'R' && blocked_call__read(reading->remote.pid, thread->tid, &thread->call);
	if (thread->is_blocked && (state == 'S' || state == 'D'))
		thread->blocker = futex_wait__explain(&(struct futex_wait){
			&reading->remote, &reading->states, &reading->snapshot->strings,
			thread->tid, &reading->frames, &thread->call });
	vec__for_each(&reading->states, own)
		if (own->tid == thread->tid)
			ident = own->ident;
	held_locks__find(&reading->remote, &reading->frames, ident, thread->blocker.lock,
			 &thread->held);
}

static bool read_in_lull(struct stack_reading *reading, struct thread_snapshot *thread,
			 struct lull *lull)
{
	struct thread_visitor *visitor = reading->snapshot->visitor;

	for (int attempt = 0; attempt < QUIET_ATTEMPTS; attempt++) {
		if (!lull__begin(lull))
			continue;
		thread->extent = walk(reading, thread->tid) ? STACK_WHOLE : STACK_INNER;
		/* A thread may be caught between unlinking a frame and clearing it. */
		if (thread->extent == STACK_INNER && lull->state == 'R' &&
		    attempt < QUIET_ATTEMPTS / 2) {
			sched_yield();
			continue;
		}
		resolve_stack(reading, thread, reading->frames.len);
		find_task(reading, thread);
		find_wait(reading, thread, lull->state);
		if ((!visitor || visitor->visit(visitor, &reading->remote, thread) ||
		     attempt >= QUIET_ATTEMPTS / 2) &&
		    lull__lasted(lull))
			return true;
		frame_reader__forget(&reading->reader);
	}
	return false;
}

/* How many outer frames two walks share. A frame that has moved on is the last that counts. */
static size_t count_shared(const raw_frame_list *a, const raw_frame_list *b, size_t limit)
{
	size_t count = 0;

	while (count < MIN(limit, MIN(a->len, b->len))) {
		const struct raw_frame *in_a = &a->items[a->len - 1 - count];
		const struct raw_frame *in_b = &b->items[b->len - 1 - count];

		if (in_a->address != in_b->address || in_a->code != in_b->code)
			break;
		count++;
		if (in_a->offset != in_b->offset)
			break;
	}
	return count;
}

static void read_while_busy(struct stack_reading *reading, struct thread_snapshot *thread)
{
	scoped(vec__release) raw_frame_list previous = {};
	size_t shared = MAX_FRAMES;
	int agreed = 0;

	thread->extent = STACK_OUTER;
	clear_stack(thread);
	for (int attempt = 0; attempt < BUSY_READINGS * 4; attempt++) {
		raw_frame_list spare = previous;

		if (!walk(reading, thread->tid))
			continue;
		if (agreed)
			shared = count_shared(&previous, &reading->frames, shared);
		if (++agreed == BUSY_READINGS) {
			resolve_stack(reading, thread, shared);
			frame_reader__forget(&reading->reader);
			return;
		}
		previous = reading->frames;
		reading->frames = spare;
	}
}

static void add_thread(struct stack_reading *reading, u32 tid, const thread_name_list *names)
{
	scoped(lull__leave) struct lull lull = { .pid = reading->remote.pid, .tid = tid };
	struct thread_snapshot thread = { .tid = tid };
	struct thread_visitor *visitor = reading->snapshot->visitor;
	bool settled = false;

	vec__for_each(&reading->states, state) {
		thread.runs_python |= state->tid == tid;
		thread.holds_gil |= state->tid == tid && state->holds_gil;
	}
	/* So the threading module will call it, should it ever be imported. */
	if (tid == lull.pid && thread.runs_python)
		thread.name = "MainThread";
	vec__for_each(names, entry)
		if (entry->tid == tid)
			thread.name = intern__text(&reading->snapshot->strings, entry->name);

	/* One that runs, and has nothing to show, is not worth a turn on its CPU. */
	if (thread.runs_python || visitor || lull__state(&lull) != 'R')
		settled = read_in_lull(reading, &thread, &lull);
	if (!settled && thread.runs_python && lull.state)
		read_while_busy(reading, &thread);
	else if (!settled)
		clear_stack(&thread);
	if (visitor)
		visitor->finish(visitor, lull.pid, &thread, settled);

	if (!settled || !thread.is_blocked)
		thread.state = lull.state;
	thread.switches = lull.switches;
	if (lull.state)
		vec__push(&reading->snapshot->threads, thread);
	else
		clear_stack(&thread);
}

int process_snapshot__take(struct process_snapshot *snapshot, const struct py_process *process)
{
	scoped(stack_reading__free) struct stack_reading reading = {
		snapshot, remote__open(process),
		.reader = { &reading.remote, &snapshot->strings, .details = snapshot->details }
	};
	scoped(thread_names__free) thread_name_list names = {};
	scoped(vec__release) pid_list tids = {};
	/* In this order, a thread that has only just started is left out, not taken for a native
	 * one. */
	int err = proc__threads(process->pid, &tids) ?: py_process__thread_names(process, &names)
			  ?: threads__list(&reading.remote, &reading.states);

	if (err)
		return err;
	snapshot->process = process;
	vec__for_each(&tids, tid)
		add_thread(&reading, *tid, &names);
	return remote__check(&reading.remote);
}

void process_snapshot__free(struct process_snapshot *snapshot)
{
	vec__free_with(&snapshot->threads, clear_stack);
	intern__free(&snapshot->strings);
}
