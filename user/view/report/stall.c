// SPDX-License-Identifier: MIT
/* A row for each time that an event loop was kept from polling. */
#include "base/alloc.h"
#include "view/describe.h"
#include "view/jsonl.h"
#include "view/report/report.h"

struct stalls {
	struct sink sink;
	struct catalog *catalog;
	VEC(struct event) all;
	u64 start_ts;
};

static int push(struct sink *sink, const struct event *event)
{
	struct stalls *stalls = container_of(sink, struct stalls, sink);

	if (event->kind == EVENT_START)
		stalls->start_ts = event->ts;
	if (event->kind != EVENT_STALL)
		return 0;
	vec__push(&stalls->all, *event);
	vec__last(&stalls->all)->stall.task =
		catalog__add_string(stalls->catalog, event->stall.task);
	return 0;
}

static void release(struct sink *sink)
{
	struct stalls *stalls = container_of(sink, struct stalls, sink);

	vec__free(&stalls->all);
	free(stalls);
}

static struct sink *new_stalls(struct catalog *catalog)
{
	static const struct sink_ops ops = { .push = push, .free = release };
	struct stalls *stalls = xnew(struct stalls);

	stalls->sink.ops = &ops;
	stalls->catalog = catalog;
	return &stalls->sink;
}

static const struct column columns[] = {
	{ "duration_ns", "DURATION", COLUMN_TIME, COLUMN_SUM },
	{ "turn_ns", "TURN", COLUMN_TIME, 0 },
	{ "end_ns", "ENDED AT", COLUMN_TIME, 0 },
	{ "pid", "PID", COLUMN_ID, 0 },
	{ "tid", NULL, COLUMN_ID, 0 },
	{ "unseen", "UNSEEN", COLUMN_TEXT, COLUMN_OPTIONAL },
	{ "cause", "CAUSE", COLUMN_TEXT, 0 },
	{ "holder_tid", "THREAD", COLUMN_ID, COLUMN_OPTIONAL },
	{ "state", "STATE", COLUMN_TEXT, 0 },
	{ "task", "TASK", COLUMN_TEXT, COLUMN_KEY },
	{ "function", "FUNCTION", COLUMN_TEXT, COLUMN_KEY },
	{ "path", "STACK", COLUMN_TEXT, 0 },
	{ "stack", NULL, COLUMN_TEXT, COLUMN_RAW },
};

static void add_row(struct table *table, const struct stalls *stalls, const struct event *event)
{
	const struct stall_event *stall = &event->stall;
	const struct function *culprit =
		stall->function ? catalog__function(stalls->catalog, stall->function) : NULL;
	scoped(strbuf__free) struct strbuf path = {}, stack = {};

	if (!stall->turn_ns)
		culprit = describe__culprit(stalls->catalog, event->stack);
	describe__path(&path, stalls->catalog, event->stack, 0);
	jsonl__put_stack(&(struct json){ .out = &stack }, NULL, stalls->catalog, event->stack);
	table__add(table, (const union cell[ARRAY_SIZE(columns)]){
				  { stall->duration_ns },
				  { stall->turn_ns ?: stall->duration_ns },
				  { stall__end_ns(event) - stalls->start_ts },
				  { event->pid },
				  { event->tid },
				  { .text = stall__unseen(stall) },
				  { .text = stall_cause__name(stall->cause) },
				  { stall->holder_tid },
				  { .text = stall__state(stall) },
				  { .text = stall->task },
				  { .text = culprit ? culprit->name : NULL },
				  { .text = path.data },
				  { .text = stack.data },
			  });
}

static struct table *by_stall(struct sink *sink)
{
	const struct stalls *stalls = container_of(sink, struct stalls, sink);
	struct table *table = table__new(columns, ARRAY_SIZE(columns));

	vec__for_each(&stalls->all, event)
		add_row(table, stalls, event);
	table__sort(table, "duration");
	return table;
}

const struct report_kind report_by_stall = { "stall", EXTRA_STALL, .new_sink = new_stalls,
					     .of_sink = by_stall };
