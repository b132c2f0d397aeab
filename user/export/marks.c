// SPDX-License-Identifier: MIT
#include "export/marks.h"

struct mark marks__of_call(const struct catalog *catalog, const struct event *event)
{
	const struct call_event *call = &event->call;
	struct mark mark = {
		.shape = event->kind == EVENT_CALL ? MARK_BEGIN : MARK_END,
		.ts = call__start_ns(event),
		.category = frame_kind__name(catalog__function(catalog, call->function)->kind),
		.function = call->function,
	};

	if (event->kind == EVENT_RETURN) {
		mark.ts = began_at(event->ts, call->unseen_ns);
		mark.results = call->values;
		if (call->how != HOW_RETURN)
			mark.args[0] = text_arg("end", return_how__name(call->how));
	} else if (call->flags & (CALL_CONTEXT | CALL_RESUME)) {
		mark.args[0] = text_arg("start", call->flags & CALL_CONTEXT ? "unknown" : "resume");
	} else {
		mark.arguments = call->values;
	}
	return mark;
}

/* A NULL name would stand for a function's. */
#define LOOK(its_category, its_name, ...)                     \
	((struct mark){ .category = (its_category),           \
			.name = (its_name) ?: (its_category), \
			.args = { __VA_ARGS__ } })

/* What is -1 in an event is not known. */
static struct arg known_arg(const char *name, s64 number)
{
	return number_arg(number < 0 ? NULL : name, number);
}

static struct arg arg_of(const struct catalog *catalog, const struct field *field,
			 const struct event *event)
{
	const char *text = field__text(field, event, catalog);

	if (field->type == FIELD_LIST)
		return number_arg(field->name, field__value(field, event, struct list).len);
	if (text || field->type >= FIELD_TEXT)
		return text_arg(field->name, text);
	if (field->type == FIELD_STACK)
		return stack_arg(field->name, field__number(field, event));
	return number_arg(field->name, field__number(field, event));
}

/* A text or a function that leads the row names the mark. Other fields follow, while they fit. */
static struct mark look_of_row(const struct catalog *catalog, const struct event *event)
{
	const struct event_type *type = &event_types[event->kind];
	struct mark mark = LOOK(type->name, type->name);
	size_t args = 0;

	event__for_each_detail(event, field) {
		if (field == type->fields &&
		    (field->type == FIELD_TEXT || field->type == FIELD_FUNCTION))
			mark.name = field__text(field, event, catalog) ?: mark.name;
		else if (args < MAX_ARGS - 1)
			mark.args[args++] = arg_of(catalog, field, event);
	}
	return mark;
}

static struct mark look_of_call(const struct timed_call_event *call)
{
	struct mark mark = { .category = call->slow ? "slow_call" : "timed_call",
			     .function = call->function,
			     .arguments = call->arguments,
			     .results = call->results };
	size_t args = 0;

	if (call->how != HOW_RETURN)
		mark.args[args++] = text_arg("end", return_how__name(call->how));
	if (call->breakdown.len)
		mark.args[args++] = stack_arg("mostly_in", call->breakdown.items->stack);
	return mark;
}

static struct mark look_of(const struct catalog *catalog, const struct event *event)
{
	switch (event->kind) {
	case EVENT_GIL_WAIT:
		return LOOK("gil", "GIL wait", number_arg("holder_tid", event->gil.holder_tid),
			    stack_arg("holder_stack", event->gil.holder_stack));
	case EVENT_GC:
		return LOOK("gc", "gc", known_arg("generation", event->gc.generation),
			    known_arg("collected", event->gc.collected));
	case EVENT_EXCEPTION:
		return LOOK("exception", event->exception.type,
			    text_arg("message", event->exception.message),
			    stack_arg(event->exception.unsettled ? "last_seen_in" : "caught_in",
				      event->exception.caught_in));
	case EVENT_TIMED_CALL:
		return look_of_call(&event->timed_call);
	case EVENT_CRASH:
		return LOOK("crash", event->crash.out_of_memory ? "out of memory" : "crash",
			    number_arg("signal", event->crash.signal),
			    number_arg("address", event->crash.address));
	case EVENT_FORK:
		return LOOK("process", event->fork.child_pid == event->pid ? "new thread" : "fork",
			    number_arg("child_pid", event->fork.child_pid),
			    number_arg("child_tid", event->fork.child_tid));
	case EVENT_EXEC:
		return LOOK("process", "exec",
			    text_arg("program", word_list__next(&event->exec.argv, NULL)));
	case EVENT_EXIT:
		return LOOK("process", "exit",
			    event->exit.signal ? number_arg("signal", event->exit.signal)
					       : number_arg("status", event->exit.status));
	case EVENT_NAME:
		return LOOK("task", event->name.name);
	case EVENT_PROCESS:
		return LOOK("missing", "not traced", text_arg("cause", event->process.reason));
	case EVENT_GAP:
		return LOOK("missing", "gap", text_arg("cause", event->gap.cause));
	case EVENT_STALL:
		return LOOK("stall", event->stall.task ?: "stall",
			    text_arg("cause", stall_cause__name(event->stall.cause)));
	case EVENT_LOST:
	case EVENT_NOTE:
		return LOOK("missing", event->kind == EVENT_LOST ? "lost events" : "note",
			    text_arg("cause", event->loss.cause),
			    number_arg("count", event->loss.count));
	default:
		return look_of_row(catalog, event);
	}
}

struct mark marks__of(const struct catalog *catalog, const struct event *event)
{
	const u64 *duration_ns = event__duration(event);
	struct mark mark = look_of(catalog, event);

	mark.shape = duration_ns ? MARK_SPAN : MARK_INSTANT;
	mark.ts = began_at(event->ts, duration_ns ? *duration_ns : 0);
	mark.duration_ns = event->ts - mark.ts;
	if (event->kind == EVENT_STALL)
		mark.ts = began_at(stall__end_ns(event), mark.duration_ns);
	if (event->kind == EVENT_TIMED_CALL)
		mark.ts = MIN(event->timed_call.start_ns, mark.ts);
	mark.args[MAX_ARGS - 1] = stack_arg("stack", event->stack);
	return mark;
}
