// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "cmd/census.h"
#include "cmd/command.h"
#include "python/live/snapshot.h"

/* As in a traceback, text shows a frame this often in a row, and then counts. */
#define MAX_REPEATS 3

static const struct {
	const char *key, *note;
} gaps[] = {
	[STACK_WHOLE] = {},
	[STACK_INNER] = { "outer", "outer frames are missing: the stack is too deep, or damaged" },
	[STACK_OUTER] = { "inner",
			  "inner frames are missing: the stack kept moving while it was read" },
};

static void put_json_frame(struct json *json, const struct source_frame *frame)
{
	json__open_object(json, NULL);
	json__string(json, "function", frame->function);
	json__string(json, "file", frame->file);
	json__uint(json, "line", frame->line);
	json__string(json, "kind", "python");
	if (frame->arguments.len) {
		json__open_object(json, "args");
		vec__for_each(&frame->arguments, argument)
			json__string(json, argument->name, argument->value);
		json__close_object(json);
	}
	json__close_object(json);
}

static void put_json(struct output *out, u32 pid, const struct thread_snapshot *thread)
{
	struct json json = json__open_line(&out->buf, "thread");

	json__uint(&json, "pid", pid);
	json__uint(&json, "tid", thread->tid);
	json__string(&json, "name", thread->name);
	if (thread->task)
		json__string(&json, "task", thread->task);
	json__string(&json, "state", thread->state);
	json__bool(&json, "holds_gil", thread->holds_gil);
	json__open_array(&json, "stack");
	vec__for_each(&thread->stack, frame)
		put_json_frame(&json, frame);
	json__close_array(&json);
	if (thread->extent != STACK_WHOLE)
		json__string(&json, "missing", gaps[thread->extent].key);
	json__close_line(&json);
}

static void put_note(struct output *out, const char *note)
{
	strbuf__puts(&out->buf, "    ");
	output__put(out, COLOR_YELLOW, note);
	strbuf__putc(&out->buf, '\n');
}

static void put_frame(struct output *out, const struct source_frame *frame)
{
	strbuf__puts(&out->buf, "    ");
	output__put(out, COLOR_NONE, frame->function);
	output__color_on(out, COLOR_DIM);
	strbuf__puts(&out->buf, " (");
	output__put(out, COLOR_NONE, frame->file);
	if (frame->line)
		strbuf__printf(&out->buf, ":%u", frame->line);
	strbuf__putc(&out->buf, ')');
	output__color_off(out, COLOR_DIM);
	vec__for_each(&frame->arguments, argument) {
		strbuf__puts(&out->buf, "\n        ");
		output__put(out, COLOR_CYAN, argument->name);
		strbuf__puts(&out->buf, " = ");
		output__put(out, COLOR_NONE, argument->value);
	}
	strbuf__putc(&out->buf, '\n');
}

/* The strings of a snapshot are interned. */
static bool same_place(const struct source_frame *a, const struct source_frame *b)
{
	return a->function == b->function && a->file == b->file && a->line == b->line &&
	       !b->arguments.len;
}

static void put_stack(struct output *out, const struct source_frame *frames, size_t len)
{
	for (size_t first = 0, end; first < len; first = end) {
		put_frame(out, &frames[first]);
		for (end = first + 1; end < len && same_place(&frames[first], &frames[end]); end++)
			if (end - first < MAX_REPEATS)
				put_frame(out, &frames[end]);
		if (end - first > MAX_REPEATS)
			strbuf__printf(&out->buf, "    ... and %zu more of the same\n",
				       end - first - MAX_REPEATS);
	}
}

static void put_thread(struct output *out, const struct thread_snapshot *thread)
{
	strbuf__printf(&out->buf, "\n  Thread %u", thread->tid);
	if (thread->name) {
		strbuf__puts(&out->buf, " \"");
		output__put(out, COLOR_BOLD, thread->name);
		strbuf__putc(&out->buf, '"');
	}
	strbuf__printf(&out->buf, ": %s", thread->state);
	if (thread->holds_gil)
		output__put(out, COLOR_GREEN, ", holds the GIL");
	if (thread->task) {
		strbuf__puts(&out->buf, ", in task ");
		output__put(out, COLOR_BOLD, thread->task);
	}
	strbuf__putc(&out->buf, '\n');

	if (thread->extent == STACK_INNER)
		put_note(out, gaps[STACK_INNER].note);
	put_stack(out, thread->stack.items, thread->stack.len);
	if (thread->extent == STACK_OUTER)
		put_note(out, gaps[STACK_OUTER].note);
	if (thread->extent == STACK_WHOLE && !thread->stack.len)
		put_note(out, "no Python frame");
}

static void put_text(struct output *out, const struct census_entry *entry,
		     const struct process_snapshot *snapshot)
{
	scoped(strbuf__free) struct strbuf command = {};
	size_t others = 0;

	census_entry__put_command(entry, &command);
	strbuf__printf(&out->buf, "Process %u, Python %s: ", entry->process.pid,
		       entry->process.interpreter->plan->version.text);
	output__put(out, COLOR_BOLD, strbuf__str(&command));
	strbuf__putc(&out->buf, '\n');

	vec__for_each(&snapshot->threads, thread) {
		if (thread->runs_python)
			put_thread(out, thread);
		else
			others++;
	}
	if (others)
		strbuf__printf(&out->buf, "\n  %zu %s no Python\n", others,
			       others == 1 ? "thread runs" : "threads run");
}

static int dump_process(const struct census *census, const struct census_entry *entry, bool first,
			struct output *out)
{
	scoped(process_snapshot__free) struct process_snapshot snapshot = {
		.with_arguments = census->args->with_arguments
	};
	int err = entry->reason ? fail(-ENOTSUP, "%s", entry->reason)
				: process_snapshot__take(&snapshot, &entry->process);

	if (err)
		return fail_within(err, "cannot dump %u", entry->process.pid);
	if (out->json) {
		vec__for_each(&snapshot.threads, thread)
			put_json(out, entry->process.pid, thread);
	} else {
		strbuf__puts(&out->buf, first ? "" : "\n");
		put_text(out, entry, &snapshot);
	}
	return 0;
}

static int dump(const struct census *census, struct output *out)
{
	size_t dumped = 0;

	if (!census->entries.len)
		return fail(-ESRCH, "no Python process was found");
	vec__for_each(&census->entries, entry) {
		int err = dump_process(census, entry, !dumped, out);

		if (err && !dumped && entry == vec__last(&census->entries))
			return err;
		if (err)
			error__print();
		dumped += !err;
		if (output__flush(out))
			break;
	}
	return output__flush(out);
}

static int run_dump(void *args, const char *command_line)
{
	return census__run(args, dump);
}

static const struct option options[] = {
	{ OPTION("args", 0, NULL, flag, struct census_args, with_arguments),
	  .help = "Show each call's arguments: None, bool, int, float, the start of str and "
		  "bytes, and the type of anything else" },
	{},
};

static const struct option_group groups[] = {
	CENSUS_GROUPS("pid all cgroup"),
	{ .options = options },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace dump -p 1200", "See where a hung service and its workers are" },
	{ "sudo pybpftrace dump -a --json", "Every Python thread of the machine, for a script" },
	{},
};

const struct command dump_command = {
	.name = "dump",
	.usage = "[OPTIONS] TARGET",
	.summary = "Print every thread's stack, now",
	.description =
		"Prints each Python thread's name, its state, whether it holds the GIL, and its "
		"stack with lines, the innermost call last. The target is not paused, and "
		"nothing is attached to it.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct census_args),
	.run = run_dump,
};
