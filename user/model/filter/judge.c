// SPDX-License-Identifier: MIT
#include "model/filter/judge.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "model/backlog.h"
#include "model/call_stacks.h"
#include "model/filter/selector.h"
#include "model/pairing.h"
#include "model/values/grouping.h"

/* With more events waiting than this, the call that they wait for is kept unjudged. */
#define MAX_HELD (1 << 20)

/* A call of -F. That of a generator outlives its stretches. */
struct trial {
	u32 id;
	u64 start_ns;
	function_ref function; /* with --group-by; once it is settled, that of its group */
	struct truths results;
	char *doubt;		 /* the first comparison that could not be made, and why */
	struct call_value group; /* with a text of its own, or none if it was not read */
	bool raised;
	VEC(struct held_event *) stretches;
	bool is_settled, is_kept;
};

struct judged_frame {
	struct open_frame frame;
	struct trial *trial;
	bool is_within; /* what it calls is */
};

struct judge {
	struct sink sink;
	const struct value_request *request;
	u32 late_tests;
	struct selector selector;
	struct backlog backlog;
	struct call_stacks call_stacks;
	struct hashmap paused; /* trials, by id */
	struct grouping grouping;
	VEC(struct call_value) asked[2];

	u64 doubtful, unjudged;
	char *doubt;
	struct hashmap
		timed; /* for each function, a pair: its timed calls that were kept, and all */
};

static void trial__free(struct trial *trial)
{
	if (!trial)
		return;
	vec__free(&trial->stretches);
	free(trial->doubt);
	free((void *)trial->group.text);
	free(trial);
}

static char *explain(const char *path, const struct call_value *value)
{
	struct strbuf text = {};

	strbuf__printf(&text, "%s %s", path, value ? "is " : "was not read");
	if (value)
		value__put(&text, value);
	return strbuf__detach(&text);
}

/* Makes the comparisons of one end of the call. */
static void test_values(const struct judge *judge, struct trial *trial, const value_list *values,
			bool late)
{
	const struct value_request *request = judge->request;

	for (u32 i = 0; i < request->condition.comparisons.len; i++) {
		const struct comparison *comparison = &request->condition.comparisons.items[i];
		const struct call_value *value;

		if (request->compared[i] == THE_DURATION || (judge->late_tests >> i & 1) != late)
			continue;
		value = values__find(values, comparison->name);
		logic__note(&trial->results, i, comparison->holds_for,
			    value ? value__compare(value, comparison) : 0);
		if (!trial->doubt && !((trial->results.holds | trial->results.fails) >> i & 1) &&
		    (!value || value->kind != VALUE_NONE))
			trial->doubt = explain(comparison->name, value);
	}
}

/* Unless it `is_whole`, the call lasts at least that long. */
static void test_duration(const struct judge *judge, struct trial *trial, u64 ns, bool is_whole)
{
	const struct value_request *request = judge->request;

	for (u32 i = 0; i < request->condition.comparisons.len; i++) {
		const struct comparison *comparison = &request->condition.comparisons.items[i];
		u32 order = number__compare(ns, comparison->literal.number);

		if (request->compared[i] == THE_DURATION && (is_whole || order == ORDER_GREATER))
			logic__note(&trial->results, i, comparison->holds_for, order);
	}
}

static struct truths verdict_on(const struct judge *judge, const struct trial *trial)
{
	const struct condition *condition = &judge->request->condition;

	return condition->text ? condition__judge(condition, trial->results)
			       : (struct truths){ .holds = true };
}

static bool can_settle(const struct judge *judge, const struct trial *trial)
{
	struct truths verdict = verdict_on(judge, trial);

	return verdict.fails ||
	       (verdict.holds ? !judge->request->groups_at_return : !judge->late_tests);
}

static void apply(const struct trial *trial, struct event *event)
{
	if (!trial->is_kept)
		event->call.flags |= CALL_REJECTED;
	else if (trial->function)
		event->call.function = trial->function;
}

/* Only a call that is kept takes up one of the groups. */
static void close_trial(struct judge *judge, struct trial *trial, bool is_kept)
{
	if (is_kept && trial->function)
		trial->function = grouping__function(
			&judge->grouping, judge->selector.catalog, trial->function,
			trial->group.text ? &trial->group : NULL, trial->raised);
	trial->is_settled = true;
	trial->is_kept = is_kept;
	vec__for_each(&trial->stretches, held) {
		apply(trial, (*held)->event);
		(*held)->awaited = NULL;
	}
	trial->stretches.len = 0;
}

static void settle(struct judge *judge, struct trial *trial)
{
	struct truths verdict = verdict_on(judge, trial);

	if (!verdict.holds && !verdict.fails && trial->doubt && !judge->doubtful++)
		judge->doubt = take(trial->doubt);
	close_trial(judge, trial, verdict.holds);
}

static void note_group(const struct judge *judge, struct trial *trial, const value_list *values,
		       bool late)
{
	const struct value_request *request = judge->request;
	const struct call_value *value = request->group && request->groups_at_return == late
						 ? values__find(values, request->group)
						 : NULL;

	if (value)
		trial->group = (struct call_value){ NULL, xstrdup(value->text), value->length,
						    .kind = value->kind };
}

static struct trial *open_trial(struct judge *judge, const struct event *event)
{
	const struct call_event *call = &event->call;
	struct trial *trial = call->call_id ? hashmap__remove(&judge->paused, call->call_id) : NULL;

	if (trial)
		return trial;
	trial = xnew(struct trial);
	*trial = (struct trial){ call->call_id, call__start_ns(event),
				 .function = judge->request->group ? call->function : 0 };
	test_values(judge, trial, &call->values, false);
	if (call->flags & CALL_CONTEXT || (call->flags & CALL_RESUME && !call->call_id))
		free(take(trial->doubt));
	note_group(judge, trial, &call->values, false);
	if (can_settle(judge, trial))
		settle(judge, trial);
	return trial;
}

static void end_stretch(struct judge *judge, struct trial *trial, const struct call_event *call)
{
	u64 whole_ns = call__whole_ns(call);

	if (call->how == HOW_YIELD && trial->id &&
	    (judge->late_tests || judge->request->groups_at_return)) {
		hashmap__slot(&judge->paused, trial->id)->pointer = trial;
		return;
	}
	if (!trial->is_settled) {
		if (call->how == HOW_RETURN)
			test_values(judge, trial, &call->values, true);
		test_duration(judge, trial, whole_ns ?: call__seen_ns(call), whole_ns);
		note_group(judge, trial, &call->values, true);
		trial->raised = call->how == HOW_EXCEPTION;
		settle(judge, trial);
	}
	trial__free(trial);
}

/* The list is good until the next call with this `place`. */
static value_list only_asked(struct judge *judge, const value_list *values, size_t place)
{
	judge->asked[place].len = 0;
	vec__for_each(values, value)
		if (!value->unasked)
			vec__push(&judge->asked[place], *value);
	return (value_list){ judge->asked[place].len ? judge->asked[place].items : NULL,
			     judge->asked[place].len };
}

static int take_call(struct judge *judge, struct event event)
{
	struct open_stack *call_stack = call_stacks__enter(&judge->call_stacks, &event);
	struct judged_frame *frame;
	struct trial *trial = NULL;

	if (event.kind == EVENT_RETURN) {
		frame = call_stack__pop(call_stack);
		if (frame && frame->trial)
			end_stretch(judge, frame->trial, &event.call);
	} else {
		unsigned int verdict = selector__verdict(&judge->selector, event.call.function);
		bool is_within;

		frame = call_stack__top(call_stack);
		is_within = frame ? frame->is_within : !judge->request->within.len;
		if (verdict & VERDICT_ONLY && is_within)
			trial = open_trial(judge, &event);
		else if (verdict & VERDICT_ONLY)
			event.call.flags |= CALL_REJECTED;
		frame = call_stack__push(call_stack, &event);
		frame->trial = trial;
		frame->is_within = is_within || verdict & VERDICT_WITHIN;
	}
	event.call.values = only_asked(judge, &event.call.values, 0);
	if (trial && !trial->is_settled) {
		vec__push(&trial->stretches, backlog__hold(&judge->backlog, &event, trial));
		return 0;
	}
	if (trial)
		apply(trial, &event);
	return backlog__push(&judge->backlog, &event);
}

static int take_timed_call(struct judge *judge, struct event event)
{
	struct timed_call_event *call = &event.timed_call;
	struct trial trial = {};

	test_values(judge, &trial, &call->arguments, false);
	if (call->how == HOW_RETURN)
		test_values(judge, &trial, &call->results, true);
	test_duration(judge, &trial, call->duration_ns, call->how != HOW_UNKNOWN);
	settle(judge, &trial);
	free(trial.doubt);
	hashmap__slot(&judge->timed, call->function)->value += hashmap__pair(trial.is_kept, 1);
	call->arguments = only_asked(judge, &call->arguments, 0);
	call->results = only_asked(judge, &call->results, 1);
	return trial.is_kept ? backlog__push(&judge->backlog, &event) : 0;
}

/* As many of them would have been kept as of the others. */
static int take_untimed_calls(struct judge *judge, struct event event)
{
	u64 timed = hashmap__value(&judge->timed, event.untimed_calls.function);

	if ((u32)timed)
		event.untimed_calls.count =
			(unsigned __int128)event.untimed_calls.count * (timed >> 32) / (u32)timed;
	return backlog__push(&judge->backlog, &event);
}

static int tell(struct judge *judge, u64 ts, u64 count, const char *cause)
{
	if (!count)
		return 0;
	notify("%s call%s: %s", units__count(count).text, units__plural(count), cause);
	return backlog__push(&judge->backlog,
			     &(struct event){ EVENT_NOTE, .ts = ts, .loss = { count, cause } });
}

static int finish(struct judge *judge, u64 ts)
{
	cleanup(free) char *cause =
		xasprintf("left out, since --if could not be decided: %s", judge->doubt ?: "");

	hashmap__for_each(&judge->paused, entry)
		if (!((struct trial *)entry->pointer)->is_settled)
			settle(judge, entry->pointer);
	return tell(judge, ts, judge->doubtful, cause)
		       ?: tell(judge, ts, judge->unjudged,
			       "kept without a result, since too many events were waiting for that");
}

static int push(struct sink *sink, const struct event *event)
{
	struct judge *judge = container_of(sink, struct judge, sink);

	if (judge->backlog.len > MAX_HELD && backlog__first(&judge->backlog)->awaited) {
		close_trial(judge, backlog__first(&judge->backlog)->awaited, true);
		judge->unjudged++;
	}
	switch (event->kind) {
	case EVENT_CALL:
	case EVENT_RETURN:
		return take_call(judge, *event);
	case EVENT_TIMED_CALL:
		return take_timed_call(judge, *event);
	case EVENT_UNTIMED_CALLS:
		return take_untimed_calls(judge, *event);
	case EVENT_END:
		return finish(judge, event->ts) ?: backlog__push(&judge->backlog, event);
	default:
		call_stacks__end(&judge->call_stacks, event, NULL, NULL);
		return backlog__push(&judge->backlog, event);
	}
}

/* A call that hangs need not end to be known as long. */
static int flush(struct sink *sink, u64 now)
{
	struct judge *judge = container_of(sink, struct judge, sink);
	const struct held_event *first = backlog__first(&judge->backlog);
	struct trial *trial = first ? first->awaited : NULL;

	if (trial) {
		test_duration(judge, trial, now - MIN(now, trial->start_ns), false);
		if (can_settle(judge, trial))
			settle(judge, trial);
	}
	return backlog__flush(&judge->backlog, now);
}

void judge__keep(struct sink *sink)
{
	struct judge *judge = container_of(sink, struct judge, sink);

	selector__free(&judge->selector);
	backlog__keep(&judge->backlog, judge->selector.catalog);
}

static void release(struct sink *sink)
{
	struct judge *judge = container_of(sink, struct judge, sink);

	hashmap__for_each(&judge->call_stacks.by_id, entry)
		for (struct judged_frame *frame; (frame = call_stack__pop(entry->pointer));)
			trial__free(frame->trial);
	hashmap__free_with(&judge->paused, trial__free);
	hashmap__drop(&judge->timed);
	backlog__free(&judge->backlog);
	call_stacks__free(&judge->call_stacks);
	selector__free(&judge->selector);
	grouping__free(&judge->grouping);
	vec__free(&judge->asked[0]);
	vec__free(&judge->asked[1]);
	free(judge->doubt);
	free(judge);
}

struct sink *judge__new(const struct filter *filter, struct catalog *catalog, struct sink *next)
{
	struct judge *judge = xnew(struct judge);

	*judge = (struct judge){ { push, flush, .free = release },
				 &filter->values,
				 value_request__late_tests(&filter->values),
				 .selector = { filter, .catalog = catalog } };
	backlog__init(&judge->backlog, next);
	call_stacks__init(&judge->call_stacks, sizeof(struct judged_frame), 0);
	return &judge->sink;
}
