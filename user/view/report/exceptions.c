// SPDX-License-Identifier: MIT
/* The table of what is raised, where, and who catches it. */
#include "view/report/report.h"

static const struct column columns[] = {
	{ "count", "COUNT", COLUMN_COUNT, COLUMN_SUM },
	{ "unsettled", "UNSETTLED", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "exception", "EXCEPTION", COLUMN_TEXT, COLUMN_KEY },
	{ "function", "RAISED IN", COLUMN_TEXT, COLUMN_KEY },
	{ "file", "FILE", COLUMN_TEXT, COLUMN_SRCLINE },
	{ "line", "LINE", COLUMN_ID, COLUMN_SRCLINE },
	{ "caught_in", "CAUGHT IN", COLUMN_TEXT, COLUMN_KEY },
	{ "caught_line", "LINE", COLUMN_ID, COLUMN_SRCLINE },
	{ "message", "MESSAGE", COLUMN_TEXT, COLUMN_KEY },
};

/* As a stack of one frame, or of none. */
static stack_ref innermost_python(struct catalog *catalog, stack_ref ref)
{
	struct stack stack = catalog__stack(catalog, ref);

	while (stack.len &&
	       catalog__function(catalog, stack.frames[stack.len - 1].function)->kind !=
		       FRAME_PYTHON)
		stack.len--;
	return stack.len ? catalog__add_stack(catalog, &stack.frames[stack.len - 1], 1) : 0;
}

static void gather(struct groups *groups, const struct event *event)
{
	const struct exception_event *exception = &event->exception;
	struct group_key key = {};

	if (event->kind != EVENT_EXCEPTION)
		return;
	key.name = catalog__add_string(groups->catalog, exception->type);
	key.detail = groups__detail(groups, exception->message);
	key.number = hashmap__pair(innermost_python(groups->catalog, event->stack),
				   exception->caught_in);
	groups__add(groups, key, 0)->amount += exception->unsettled;
}

struct place {
	union cell name, file, line;
};

static struct place place_of(const struct catalog *catalog, stack_ref ref)
{
	struct stack stack = catalog__stack(catalog, ref);
	const struct function *function;

	if (!stack.len)
		return (struct place){ .line = { CELL_UNKNOWN } };
	function = catalog__function(catalog, stack.frames->function);
	return (struct place){ { .text = function->name },
			       { .text = function->file },
			       { stack.frames->line ?: function->line } };
}

static struct table *by_exception(const struct groups *groups)
{
	struct table *table = table__new(columns, ARRAY_SIZE(columns));

	vec__for_each(&groups->all, group) {
		struct place raised = place_of(groups->catalog, group->key.number >> 32);
		struct place caught = place_of(groups->catalog, (u32)group->key.number);

		table__add(table, (const union cell[ARRAY_SIZE(columns)]){
					  { group->stats.calls },
					  { group->amount },
					  { .text = group->key.name },
					  raised.name,
					  raised.file,
					  raised.line,
					  caught.name,
					  caught.line,
					  { .text = group->key.detail },
				  });
		if (group->amount)
			table->footnote =
				"UNSETTLED were still being handled or kept, and might have gone on from there";
	}
	table__sort(table, "count");
	return table;
}

const struct report_kind report_by_exception = { "exception", EXTRA_EXCEPTION,
						 .of_groups = by_exception,
						 .gathering.gather = gather };
