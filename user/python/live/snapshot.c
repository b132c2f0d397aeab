// SPDX-License-Identifier: MIT
#include "python/live/snapshot.h"

#include "base/alloc.h"
#include "proc/proc.h"
#include "proc/thread.h"
#include "python/live/arguments.h"
#include "python/live/asyncio.h"
#include "python/live/lines.h"
#include "python/live/names.h"
#include "python/live/namesakes.h"
#include "python/live/objects.h"

#define MAX_LINE_TABLE (16 << 20)

/* Tries to read a stack while its thread is off its CPU. */
#define QUIET_ATTEMPTS 24
/* After those, how many readings must agree on a frame. */
#define BUSY_READINGS 16

/* What a code object says, for the length of one reading. */
struct known_code {
	u64 globals;
	const char *function, *file;
	u32 first_line;
	struct strbuf line_table;
};

struct stack_reading {
	struct process_snapshot *snapshot;
	struct remote remote;
	py_thread_list states;
	raw_frame_list frames;
	struct hashmap codes;
};

static void forget(struct stack_reading *reading)
{
	hashmap__for_each(&reading->codes, entry) {
		strbuf__free(&((struct known_code *)entry->pointer)->line_table);
		free(entry->pointer);
	}
	hashmap__drop(&reading->codes);
	reading->frames.len = 0;
	remote__refresh(&reading->remote);
}

static void stack_reading__free(struct stack_reading *reading)
{
	forget(reading);
	vec__free(&reading->frames);
	vec__free(&reading->states);
	remote__close(&reading->remote);
}

static const char *keep(struct process_snapshot *snapshot, const char *text)
{
	u32 index = intern__add(&snapshot->strings, text, strlen(text));

	return snapshot->strings.all.items[index].data;
}

static void read_code(struct stack_reading *reading, const struct raw_frame *frame,
		      struct known_code *code)
{
	scoped(strbuf__free) struct strbuf module = {}, name = {}, file = {}, class_name = {},
					   shown = {};
	struct remote *remote = &reading->remote;
	const struct py_layout *layout = remote->layout;
	struct py_string table;

	string__put(remote, dict__get(remote, frame->globals, "__name__"), &module);
	string__put(remote, remote__word(remote, frame->code, layout->code_file), &file);
	if (!string__put(remote, remote__word(remote, frame->code, layout->code_name), &name))
		strbuf__puts(&name, "<unreadable>");
	namesakes__put_class(remote, frame->code, namesakes__self_type(remote, frame->address),
			     &class_name);
	names__put_shown(&shown, &(struct code_names){ strbuf__str(&module), strbuf__str(&name),
						       strbuf__str(&file), class_name.data });

	strbuf__free(&code->line_table);
	*code = (struct known_code){
		.globals = frame->globals,
		.function = keep(reading->snapshot, strbuf__str(&shown)),
		.file = keep(reading->snapshot, strbuf__str(&file)),
	};
	if (string__find(remote, remote__word(remote, frame->code, layout->code_line_table),
			 &table) &&
	    table.length <= MAX_LINE_TABLE &&
	    string__copy(remote, table, MAX_LINE_TABLE, &code->line_table))
		code->first_line = remote__u32(remote, frame->code, layout->code_first_line);
}

static struct source_frame resolve(struct stack_reading *reading, const struct raw_frame *frame)
{
	struct hashmap_entry *entry = hashmap__slot(&reading->codes, frame->code);
	struct known_code *code = entry->pointer = entry->pointer ?: xnew(struct known_code);
	struct source_frame found = {};

	if (!code->function || code->globals != frame->globals)
		read_code(reading, frame, code);
	found.function = code->function;
	found.file = code->file;
	if (reading->snapshot->with_arguments)
		arguments__read(&reading->remote, frame, MAX_ARGUMENTS, &found.arguments);

	reading->remote.budget -= (s64)code->line_table.len / 16;
	if (reading->remote.budget > 0)
		found.line = lines__find(&reading->remote.plan->version,
					 reader__of(code->line_table.data, code->line_table.len),
					 code->first_line, frame->offset);
	return found;
}

static void clear_stack(struct thread_snapshot *thread)
{
	vec__for_each(&thread->stack, frame)
		arguments__free(&frame->arguments);
	vec__free(&thread->stack);
	thread->task = NULL;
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
			thread->task = keep(reading->snapshot, strbuf__str(&name));
	}
}

/* Takes the outermost `count` of the frames just walked. */
static void resolve_stack(struct stack_reading *reading, struct thread_snapshot *thread,
			  size_t count)
{
	const raw_frame_list *frames = &reading->frames;

	clear_stack(thread);
	for (size_t i = 1; i <= count; i++)
		vec__push(&thread->stack, resolve(reading, &frames->items[frames->len - i]));
}

static bool walk(struct stack_reading *reading, u32 tid)
{
	forget(reading);
	return frames__walk_thread(&reading->remote, &reading->states, tid, &reading->frames);
}

static bool read_in_lull(struct stack_reading *reading, struct thread_snapshot *thread,
			 struct lull *lull)
{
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
		if (lull__lasted(lull))
			return true;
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

	vec__for_each(&reading->states, state) {
		thread.runs_python |= state->tid == tid;
		thread.holds_gil |= state->tid == tid && state->holds_gil;
	}
	/* So the threading module will call it, should it ever be imported. */
	if (tid == lull.pid && thread.runs_python)
		thread.name = "MainThread";
	vec__for_each(names, entry)
		if (entry->tid == tid)
			thread.name = keep(reading->snapshot, entry->name);

	if (!thread.runs_python)
		lull__lasted(&lull);
	else if (!read_in_lull(reading, &thread, &lull) && lull.state)
		read_while_busy(reading, &thread);

	thread.state = thread__state_name(lull.state);
	if (lull.state)
		vec__push(&reading->snapshot->threads, thread);
	else
		clear_stack(&thread);
}

int process_snapshot__take(struct process_snapshot *snapshot, const struct py_process *process)
{
	scoped(stack_reading__free) struct stack_reading reading = {
		snapshot, .remote = remote__open(process)
	};
	scoped(thread_names__free) thread_name_list names = {};
	scoped(vec__release) pid_list tids = {};
	/* In this order, a thread that has only just started is left out, not taken for a native
	 * one. */
	int err = proc__threads(process->pid, &tids) ?: py_process__thread_names(process, &names)
			  ?: threads__list(&reading.remote, &reading.states);

	if (err)
		return err;
	vec__for_each(&tids, tid)
		add_thread(&reading, *tid, &names);
	return remote__check(&reading.remote);
}

void process_snapshot__free(struct process_snapshot *snapshot)
{
	vec__for_each(&snapshot->threads, thread)
		clear_stack(thread);
	vec__free(&snapshot->threads);
	intern__free(&snapshot->strings);
}
