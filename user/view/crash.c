// SPDX-License-Identifier: MIT
#include "view/crash.h"

#include "base/alloc.h"
#include "base/units.h"
#include "view/describe.h"
#include "view/jsonl.h"

#define LAST_CALLS 16

struct past_call {
	u64 ts;
	function_ref function;
	u32 depth;
};

struct history {
	struct past_call calls[LAST_CALLS];
	u64 count; /* of all calls so far */
};

struct crash_report {
	struct sink sink;
	const struct catalog *catalog;
	struct output *out;
	struct hashmap histories; /* by tid */
};

static void remember_call(struct crash_report *report, const struct event *event)
{
	struct history *history = hashmap__object(&report->histories, event->tid, sizeof(*history));

	history->calls[history->count++ % LAST_CALLS] =
		(struct past_call){ event->ts, event->call.function, event->call.depth };
}

/* Oldest first; NULL after the last. */
static const struct past_call *last_call(const struct crash_report *report, u32 tid, size_t index)
{
	const struct history *history = hashmap__get(&report->histories, tid);
	size_t len = history ? MIN(history->count, LAST_CALLS) : 0;

	return index < len ? &history->calls[(history->count - len + index) % LAST_CALLS] : NULL;
}

static void put_heading(struct output *out, const struct catalog *catalog,
			const struct event *event)
{
	output__color_on(out, COLOR_RED);
	strbuf__printf(&out->buf, "Process %u, thread %u, ", event->pid, event->tid);
	describe__event(&out->buf, catalog, event);
	output__color_off(out, COLOR_RED);
	strbuf__putc(&out->buf, '\n');
}

static void put_frame(struct output *out, const struct catalog *catalog, struct frame frame,
		      size_t times)
{
	const struct function *function = catalog__function(catalog, frame.function);

	strbuf__puts(&out->buf, "  ");
	output__put(out, function->kind == FRAME_PYTHON ? COLOR_BOLD : COLOR_CYAN, function->name);
	if (*function->file) {
		strbuf__puts(&out->buf, " (");
		output__put(out, COLOR_DIM, function->file);
		if (frame.line)
			strbuf__printf(&out->buf, ":%u", frame.line);
		strbuf__putc(&out->buf, ')');
	}
	if (times > 1)
		strbuf__printf(&out->buf, " [%s times]", units__count(times).text);
	strbuf__putc(&out->buf, '\n');
}

void crash__put_stack(struct output *out, const struct catalog *catalog, stack_ref ref)
{
	struct stack stack = catalog__stack(catalog, ref);

	for (size_t i = 0, times; i < stack.len; i += times) {
		for (times = 1; i + times < stack.len; times++)
			if (memcmp(&stack.frames[i], &stack.frames[i + times],
				   sizeof(*stack.frames)) != 0)
				break;
		put_frame(out, catalog, stack.frames[i], times);
	}
}

static void put_text(struct crash_report *report, const struct event *event)
{
	struct output *out = report->out;
	const struct past_call *call;
	u32 min_depth = UINT32_MAX;

	put_heading(out, report->catalog, event);
	if (event->stack)
		strbuf__puts(&out->buf, "Stack, most recent call last:\n");
	crash__put_stack(out, report->catalog, event->stack);
	for (size_t i = 0; (call = last_call(report, event->tid, i)); i++)
		min_depth = MIN(min_depth, call->depth);
	if (last_call(report, event->tid, 0))
		strbuf__puts(&out->buf, "Last calls of the thread:\n");
	for (size_t i = 0; (call = last_call(report, event->tid, i)); i++) {
		strbuf__printf(&out->buf, "  %10s before  ",
			       units__time(event->ts - call->ts).text);
		strbuf__pad(&out->buf, ' ', (size_t)2 * MIN(call->depth - min_depth, LAST_CALLS));
		output__put(out, COLOR_NONE,
			    catalog__function(report->catalog, call->function)->name);
		strbuf__putc(&out->buf, '\n');
	}
}

static void put_json(struct crash_report *report, const struct event *event)
{
	struct json json = jsonl__open_event(report->out, event);
	const struct past_call *call;

	jsonl__put_fields(&json, report->catalog, event);
	jsonl__put_stack(&json, "stack", report->catalog, event->stack);
	json__open_array(&json, "last_calls");
	for (size_t i = 0; (call = last_call(report, event->tid, i)); i++) {
		json__open_object(&json, NULL);
		json__uint(&json, "ts_ns", call->ts);
		jsonl__put_frame(&json, report->catalog, (struct frame){ call->function, 0 });
		json__uint(&json, "depth", call->depth);
		json__close_object(&json);
	}
	json__close_array(&json);
	json__close_line(&json);
}

static int push(struct sink *sink, const struct event *event)
{
	struct crash_report *report = container_of(sink, struct crash_report, sink);
	int err = sink->next ? sink__push(sink->next, event) : 0;

	if (event->kind == EVENT_CALL && !(event->call.flags & CALL_CONTEXT))
		remember_call(report, event);
	if (event->kind == EVENT_EXIT || event->kind == EVENT_EXEC)
		free(hashmap__remove(&report->histories, event->tid));
	if (event->kind != EVENT_CRASH || err)
		return err;
	(report->out->json ? put_json : put_text)(report, event);
	err = output__flush(report->out);
	/* As an aside to other output, it is no reason to stop. */
	return sink->next ? 0 : err;
}

void crash_report__forget(struct sink *sink)
{
	hashmap__free_all(&container_of(sink, struct crash_report, sink)->histories);
}

static void free_report(struct sink *sink)
{
	crash_report__forget(sink);
	free(container_of(sink, struct crash_report, sink));
}

struct sink *crash_report__new(const struct catalog *catalog, struct output *out, struct sink *next)
{
	struct crash_report *report = xnew(struct crash_report);

	report->sink = (struct sink){ push, .free = free_report, .next = next };
	report->catalog = catalog;
	report->out = out;
	return &report->sink;
}
