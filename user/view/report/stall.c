// SPDX-License-Identifier: MIT
/* A row for each time that an event loop was kept from polling. */
#include "view/describe.h"
#include "view/jsonl.h"
#include "view/report/report.h"

static void gather(struct groups *groups, const struct event *event)
{
	if (event->kind == EVENT_STALL)
		vec__push(&groups->listed, event__copy(event));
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

static void add_row(struct table *table, const struct groups *groups, const struct event *event)
{
	const struct stall_event *stall = &event->stall;
	const struct function *culprit =
		stall->function ? catalog__function(groups->catalog, stall->function) : NULL;
	scoped(strbuf__free) struct strbuf path = {}, stack = {};

	if (!stall->turn_ns)
		culprit = describe__culprit(groups->catalog, event->stack);
	describe__path(&path, groups->catalog, event->stack, 0);
	jsonl__put_stack(&(struct json){ .out = &stack }, NULL, groups->catalog, event->stack);
	table__add(table, (const union cell[ARRAY_SIZE(columns)]){
				  { stall->duration_ns },
				  { stall->turn_ns ?: stall->duration_ns },
				  { stall__end_ns(event) - groups->start_ts },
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

static struct table *by_stall(const struct groups *groups)
{
	struct table *table = table__new(columns, ARRAY_SIZE(columns));

	vec__for_each(&groups->listed, event)
		add_row(table, groups, *event);
	table__sort(table, "duration");
	return table;
}

const struct report_kind report_by_stall = { "stall", EXTRA_STALL, .of_groups = by_stall,
					     .gathering.gather = gather };
