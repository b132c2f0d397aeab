// SPDX-License-Identifier: MIT
#include "model/event.h"

#include "base/error.h"

static const char *const call_modes[] = { "exact", "sampled", "none" };
static const char *const return_hows[] = { "return", "yield", "exception", "unknown" };
static const char *const name_owners[] = { "process", "thread", "task" };
static const char *const value_kinds[NR_VALUE_KINDS] = { "unreadable", "object", "none", "bool",
							 "int",	       "float",	 "str",	 "bytes" };
static const char *const share_kinds[] = { "running", "waiting", "suspended", "gc" };
static const char *const stall_causes[] = { "task", "many", "callback", "thread", "gc", "cpu" };
static const char *const wait_reasons[NR_WAIT_REASONS] = {
	[WAIT_OTHER] = "other", [WAIT_PREEMPTED] = "preempted", [WAIT_SLEEP] = "sleep",
	[WAIT_DISK] = "disk",	[WAIT_SOCKET] = "socket",	[WAIT_LOCK] = "lock",
	[WAIT_GIL] = "gil",	[WAIT_FAULT] = "fault",		[WAIT_CHILD] = "child",
};

const struct event_choice event_choices[] = {
	{ "syscall", EXTRA_SYSCALL },
	{ "gil", EXTRA_GIL },
	{ "gc", EXTRA_GC },
	{ "import", EXTRA_IMPORT },
	{ "exception", EXTRA_EXCEPTION },
	{ "stall", EXTRA_STALL }, /* which needs a timer too, and so is not among all */
	{ "all", EXTRA_SYSCALL | EXTRA_GIL | EXTRA_GC | EXTRA_IMPORT | EXTRA_EXCEPTION },
	{},
};

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of members */
#define AT(member)  offsetof(struct event, member)
#define FIELDS(...) .fields = (const struct field[]){ __VA_ARGS__ __VA_OPT__(,) {} }

/* F() is for a member of a member of the event's union, and ITEM() for one of a list's items. */
#define F(kind, part, member, ...) { FIELD_##kind, AT(part.member), .name = #member, __VA_ARGS__ }
#define ITEM(kind, type, member, ...) \
	{ FIELD_##kind, offsetof(struct type, member), .name = #member, __VA_ARGS__ }
#define ENUM(all, unknown) .limit = ARRAY_SIZE(all), .fallback = (unknown), .names = (all)
#define OF(type, ...)	   .item_size = sizeof(struct type), FIELDS(__VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

#define SCHED F(U32, sched, cpu), F(U32, sched, reason, ENUM(wait_reasons, WAIT_OTHER))
#define VALUES(part, member) F(LIST, part, member, OF(call_value, \
	ITEM(TEXT, call_value, name), ITEM(TEXT, call_value, text), \
	ITEM(U8, call_value, kind, ENUM(value_kinds, VALUE_OBJECT)), ITEM(U64, call_value, length)))
#define LOSS  F(U64, loss, count), F(TEXT_OR_NULL, loss, cause)

/*
 * Recordings hold each row's fields in this order: a new one goes at the end, and none is moved or
 * removed. Zeroes at the end take no room, so what is mostly zero comes last.
 */
const struct event_type event_types[NR_EVENT_KINDS] = {
	[EVENT_START] = { "start", TRAIT_META | TRAIT_TIMELESS,
		FIELDS(F(TEXT, start, host), F(TEXT, start, kernel), F(TEXT, start, command),
		       F(U64, start, unix_time_ns),
		       F(U32, start, call_mode, ENUM(call_modes, CALLS_NONE)),
		       F(U32, start, sample_hz), F(U32, start, extra_events),
		       F(BOOL, start, attached), F(U64, start, slow_ns),
		       F(U32, start, pricing.tick_hz), F(U32, start, pricing.call_ns),
		       F(U32, start, pricing.residue_permille)) },
	[EVENT_END] = { "end", TRAIT_META | TRAIT_TIMELESS, FIELDS() },
	[EVENT_CALL] = { "call", .noun = "call",
		FIELDS(F(U32, call, stack_id), F(DEPTH, call, depth), F(FUNCTION, call, function),
		       F(U8, call, flags), F(U64, call, duration_ns), VALUES(call, values),
		       F(U32, call, call_id)) },
	[EVENT_RETURN] = { "return",
		FIELDS(F(U32, call, stack_id), F(DEPTH, call, depth),
		       F(U8, call, how, ENUM(return_hows, HOW_UNKNOWN)),
		       F(U64, call, suspended_ns), F(U64, call, whole_ns), VALUES(call, values)) },
	[EVENT_SCHED_OUT] = { "sched_out", .noun = "wait", FIELDS(SCHED) },
	[EVENT_SCHED_IN] = { "sched_in", .duration = AT(sched.duration_ns),
		FIELDS(SCHED, F(U64, sched, duration_ns), F(U64, sched, runnable_ns),
		       F(U32, sched, waker_tid)) },
	[EVENT_FORK] = { "fork", TRAIT_CUTS_CALLS,
		FIELDS(F(U32, fork, child_pid), F(U32, fork, child_tid)) },
	[EVENT_EXEC] = { "exec", TRAIT_CUTS_CALLS, FIELDS(F(WORDS, exec, argv)) },
	[EVENT_EXIT] = { "exit", TRAIT_CUTS_CALLS,
		FIELDS(F(BOOL, exit, last_thread), F(U32, exit, status), F(U32, exit, signal),
		       F(BOOL, exit, unseen)) },
	[EVENT_PROCESS] = { "process", TRAIT_META | TRAIT_TIMELESS,
		FIELDS(F(U32, process, parent_pid), F(TEXT_OR_NULL, process, command),
		       F(TEXT_OR_NULL, process, executable), F(TEXT_OR_NULL, process, cgroup),
		       F(TEXT_OR_NULL, process, version), F(TEXT_OR_NULL, process, method),
		       F(TEXT_OR_NULL, process, reason), F(TEXT_OR_NULL, process, placement.unit),
		       F(TEXT_OR_NULL, process, placement.container),
		       F(TEXT_OR_NULL, process, placement.pod),
		       F(TEXT_OR_NULL, process, placement.namespace)) },
	[EVENT_NAME] = { "name", TRAIT_META | TRAIT_TIMELESS,
		FIELDS(F(U32, name, owner, ENUM(name_owners, NAME_TASK)),
		       F(TEXT_OR_NULL, name, name)) },
	[EVENT_LOST] = { "lost", TRAIT_META | TRAIT_CUTS_CALLS | TRAIT_ALARMING, FIELDS(LOSS) },
	[EVENT_GAP] = { "gap", TRAIT_META | TRAIT_CUTS_CALLS | TRAIT_ALARMING, AT(gap.duration_ns),
		FIELDS(F(U64, gap, duration_ns), F(TEXT_OR_NULL, gap, cause)) },
	[EVENT_NOTE] = { "note", TRAIT_META, FIELDS(LOSS) },
	[EVENT_SAMPLE] = { "sample", TRAITS_ACTIVITY, .noun = "sample",
		FIELDS(F(U64, sample, weight_ns), F(BOOL, sample, idle),
		       F(U8, sample, reason, ENUM(wait_reasons, WAIT_OTHER)),
		       F(BOOL, sample, collecting)) },
	[EVENT_SYSCALL] = { "syscall", TRAITS_ACTIVITY, AT(syscall.duration_ns), "system call",
		FIELDS(F(TEXT, syscall, name), F(U64, syscall, duration_ns),
		       F(S64, syscall, result), F(TEXT_OR_NULL, syscall, path),
		       F(BOOL, syscall, unfinished)) },
	[EVENT_GIL_WAIT] = { "gil_wait", TRAITS_PYTHON, AT(gil.duration_ns), "GIL wait",
		FIELDS(F(U64, gil, duration_ns), F(U32, gil, holder_tid),
		       F(STACK, gil, holder_stack)) },
	[EVENT_GC] = { "gc", TRAITS_PYTHON, AT(gc.duration_ns), "collection",
		FIELDS(F(U64, gc, duration_ns), F(S64, gc, generation), F(S64, gc, collected)) },
	[EVENT_IMPORT] = { "import", TRAITS_PYTHON, AT(import.duration_ns), "import",
		FIELDS(F(TEXT, import, module), F(DEPTH, import, depth), F(U64, import, duration_ns),
		       F(U64, import, compile_ns), F(BOOL, import, failed)) },
	[EVENT_EXCEPTION] = { "exception", TRAITS_PYTHON | TRAIT_ALARMING, .noun = "exception",
		FIELDS(F(TEXT, exception, type), F(TEXT_OR_NULL, exception, message),
		       F(STACK, exception, caught_in), F(BOOL, exception, unsettled)) },
	[EVENT_CRASH] = { "crash", TRAIT_LOCATED | TRAIT_ALARMING, .noun = "fatal signal",
		FIELDS(F(U32, crash, signal), F(U64, crash, address),
		       F(BOOL, crash, out_of_memory)) },
	[EVENT_STALL] = { "stall", TRAITS_PYTHON | TRAIT_ALARMING, AT(stall.duration_ns), "stall",
		FIELDS(F(U64, stall, duration_ns), F(TEXT, stall, task), F(U64, stall, start_ns),
		       F(U64, stall, turn_ns), F(FUNCTION, stall, function),
		       F(U8, stall, cause, ENUM(stall_causes, STALL_TASK)), F(BOOL, stall, waiting),
		       F(U8, stall, reason, ENUM(wait_reasons, WAIT_OTHER)),
		       F(U32, stall, holder_tid), F(U8, stall, unseen)) },
	[EVENT_TIMED_CALL] = { "timed_call", TRAITS_PYTHON, AT(timed_call.duration_ns), "timed call",
		FIELDS(F(FUNCTION, timed_call, function), F(U64, timed_call, duration_ns),
		       F(U64, timed_call, start_ns),
		       F(U8, timed_call, how, ENUM(return_hows, HOW_UNKNOWN)),
		       F(BOOL, timed_call, slow),
		       F(LIST, timed_call, breakdown, OF(share,
			 ITEM(U64, share, duration_ns), ITEM(STACK, share, stack),
			 ITEM(U32, share, kind, ENUM(share_kinds, SHARE_RUNNING)),
			 ITEM(U32, share, reason, ENUM(wait_reasons, WAIT_OTHER)))),
		       VALUES(timed_call, arguments), VALUES(timed_call, results)) },
	[EVENT_MEMORY] = { "memory", TRAITS_ACTIVITY, .noun = "memory change",
		FIELDS(F(S64, memory, bytes)) },
	[EVENT_REQUEST] = { "request", TRAIT_META, FIELDS() },
	[EVENT_EVIDENCE] = { "evidence", TRAIT_META | TRAIT_FILTERED,
		FIELDS(F(U32, evidence, kind), F(U64, evidence, probe_ns), F(U64, evidence, own_ns),
		       F(U64, evidence, wait_ns)) },
	[EVENT_UNTIMED_CALLS] = { "untimed_calls", TRAIT_META,
		FIELDS(F(FUNCTION, untimed_calls, function), F(U64, untimed_calls, count),
		       F(BOOL, untimed_calls, withdrawn)) },
	[EVENT_REUSE] = { "reuse", TRAIT_META | TRAIT_LOCATED,
		FIELDS(F(U64, reuse, bytes), F(STACK, reuse, from), F(U64, reuse, since_ns)) },
	[EVENT_GROWTH] = { "holding", TRAIT_META | TRAIT_LOCATED,
		FIELDS(F(U64, growth, bytes), F(U64, growth, count), F(TEXT_OR_NULL, growth, type),
		       F(TEXT_OR_NULL, growth, holder), F(BOOL, growth, stored)) },
};
/* clang-format on */

const char *start_event__reader(const struct start_event *start)
{
	if (start->extra_events & EXTRA_MEMORY)
		return "mem";
	return start->extra_events & EXTRA_TIMED_CALL ? "watch" : NULL;
}

int start_event__check_reader(const struct start_event *start, const char *command)
{
	const char *reader = start_event__reader(start) ?: "replay";

	if (!strcmp(reader, command))
		return 0;
	error__set("the recording was not made by %s --record", command);
	error__remedy("read it with %s -i", reader);
	return -ENODATA;
}

const char *frame_kind__name(u32 kind)
{
	static const char *const names[] = { "python", "builtin", "native", "kernel" };

	return names[kind < ARRAY_SIZE(names) ? kind : FRAME_NATIVE];
}

const char *return_how__name(u32 how)
{
	return return_hows[MIN(how, HOW_UNKNOWN)];
}

const char *wait_reason__name(u32 reason)
{
	return wait_reasons[reason < NR_WAIT_REASONS ? reason : WAIT_OTHER];
}

const char *name_owner__name(u32 owner)
{
	return name_owners[MIN(owner, NAME_TASK)];
}

const char *stall_cause__name(u32 cause)
{
	return stall_causes[cause < ARRAY_SIZE(stall_causes) ? cause : STALL_TASK];
}

const char *stall__state(const struct stall_event *stall)
{
	if (stall->waiting)
		return wait_reason__name(stall->reason);
	return stall->turn_ns ? "running" : NULL;
}

const char *stall__unseen(const struct stall_event *stall)
{
	static const char *const names[] = { NULL, "start", "end", "both" };

	return names[stall->unseen & (UNSEEN_START | UNSEEN_END)];
}

static bool is_ref(const struct field *field)
{
	return field->type == FIELD_FUNCTION || field->type == FIELD_STACK;
}

static void visit_fields(const struct field *fields, char *base, ref_visitor visit, void *context)
{
	fields__for_each(fields, field) {
		const struct list *list = &field__value(field, base, struct list);

		if (is_ref(field))
			visit(context, field->type, (u32 *)(base + field->offset));
		for (size_t i = 0; field->type == FIELD_LIST && i < list->len; i++)
			visit_fields(field->fields, (char *)list->items + i * field->item_size,
				     visit, context);
	}
}

void event__visit_refs(struct event *event, ref_visitor visit, void *context)
{
	if (event->stack)
		visit(context, FIELD_STACK, &event->stack);
	visit_fields(event_types[event->kind].fields, (char *)event, visit, context);
}

static bool has_refs(const struct field *fields, bool in_list)
{
	fields__for_each(fields, field)
		if (field->type == FIELD_LIST ? has_refs(field->fields, true)
					      : in_list && is_ref(field))
			return true;
	return false;
}

bool event_type__has_refs_in_lists(const struct event_type *type)
{
	return has_refs(type->fields, false);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a ref_visitor */
static void keep(void *catalog, enum field_type type, u32 *ref)
{
	if (type == FIELD_STACK)
		catalog__keep_stack(catalog, *ref);
	else
		catalog__keep_function(catalog, *ref);
}

void event__keep(struct event *event, struct catalog *catalog)
{
	event__visit_refs(event, keep, catalog);
}
