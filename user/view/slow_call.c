// SPDX-License-Identifier: MIT
#include "view/slow_call.h"

#include "base/time_of_day.h"
#include "base/units.h"
#include "view/describe.h"
#include "view/jsonl.h"

#define MAX_PLACES_SHOWN 8

/* The shares of one state in one function of the user's own, with the libraries that it calls. */
struct place {
	struct frame frame;
	const struct share *largest;
	size_t depth; /* of that frame in its stack */
	u64 duration_ns;
};

typedef VEC(struct place) place_list;

static const char *state_of(const struct share *share)
{
	static const char *const names[] = { [SHARE_RUNNING] = "running",
					     [SHARE_SUSPENDED] = "suspended",
					     [SHARE_COLLECTING] = "gc" };

	return share->kind == SHARE_WAITING ? wait_reason__name(share->reason) : names[share->kind];
}

static u64 time_in(const struct timed_call_event *call, enum share_kind kind)
{
	u64 sum = 0;

	vec__for_each(&call->breakdown, share)
		sum += share->kind == kind ? share->duration_ns : 0;
	return sum;
}

/* A wait is at one line, but running is all over a function. */
static bool is_same_place(const struct place *a, const struct place *b)
{
	const struct share *share = a->largest;
	bool anywhere = share->kind == SHARE_RUNNING || share->kind == SHARE_COLLECTING ||
			share->reason == WAIT_PREEMPTED || share->reason == WAIT_GIL;

	return state_of(share) == state_of(b->largest) && a->frame.function == b->frame.function &&
	       (anywhere || a->frame.line == b->frame.line);
}

static int longest_first(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return COMPARE(b->duration_ns, a->duration_ns) ?: COMPARE(a->largest, b->largest);
}

static void add_place(place_list *places, struct place new)
{
	vec__for_each(places, place) {
		if (is_same_place(place, &new)) {
			place->duration_ns += new.duration_ns;
			return;
		}
	}
	vec__push(places, new);
}

/* Without `by_function`, only the states are told apart. */
static place_list sum_places(const struct catalog *catalog, const struct timed_call_event *call,
			     bool by_function)
{
	place_list places = {};

	vec__for_each(&call->breakdown, share) {
		struct stack stack = catalog__stack(catalog, share->stack);
		size_t depth = by_function ? catalog__own_depth(catalog, stack, call->function) : 0;

		add_place(&places, (struct place){ depth ? stack.frames[depth - 1]
							 : (struct frame){ call->function, 0 },
						   share, depth, share->duration_ns });
	}
	vec__sort(&places, longest_first);
	return places;
}

static void put_json(struct output *out, struct catalog *catalog, const struct event *event,
		     const place_list *places)
{
	const struct timed_call_event *call = &event->timed_call;
	struct json json = json__open_line(&out->buf, "slow_call");

	json__uint(&json, "ts_ns", call->start_ns);
	json__uint(&json, "unix_time_ns", call->start_ns + out->unix_offset_ns);
	json__uint(&json, "pid", event->pid);
	json__uint(&json, "tid", event->tid);
	jsonl__put_frame(&json, catalog, (struct frame){ call->function, 0 });
	json__uint(&json, "duration_ns", call->duration_ns);
	json__bool(&json, "ended", call->how != HOW_UNKNOWN);
	json__uint(&json, "running_ns",
		   time_in(call, SHARE_RUNNING) + time_in(call, SHARE_COLLECTING));
	json__uint(&json, "gc_ns", time_in(call, SHARE_COLLECTING));
	json__uint(&json, "off_cpu_ns", time_in(call, SHARE_WAITING));
	json__uint(&json, "suspended_ns", time_in(call, SHARE_SUSPENDED));
	values__put_json(&json, "args", &call->arguments);
	if (call->results.len)
		values__put_json(&json, "values", &call->results);
	jsonl__put_stack(&json, "stack", catalog, event->stack);
	json__open_array(&json, "breakdown");
	vec__for_each(&call->breakdown, share) {
		const struct function *culprit = describe__culprit(catalog, share->stack);

		json__open_object(&json, NULL);
		json__string(&json, "function", culprit ? culprit->name : NULL);
		json__uint(&json, "duration_ns", share->duration_ns);
		json__string(&json, "state", state_of(share));
		json__bool(&json, "off_cpu", share->kind == SHARE_WAITING);
		jsonl__put_stack(&json, "stack", catalog, share->stack);
		json__close_object(&json);
	}
	json__close_array(&json);
	json__open_array(&json, "by_function");
	vec__for_each(places, place) {
		json__open_object(&json, NULL);
		jsonl__put_frame(&json, catalog, place->frame);
		json__uint(&json, "duration_ns", place->duration_ns);
		json__string(&json, "state", state_of(place->largest));
		json__close_object(&json);
	}
	json__close_array(&json);
	json__close_line(&json);
}

static void put_heading(struct output *out, struct catalog *catalog, const struct event *event)
{
	const struct timed_call_event *call = &event->timed_call;
	scoped(strbuf__free) struct strbuf arguments = {}, results = {};

	strbuf__printf(&out->buf, "%c%10s [%7u] ", call->how == HOW_UNKNOWN ? '>' : ' ',
		       units__time(call->duration_ns).text, event->tid);
	output__put(out, COLOR_BOLD, catalog__function(catalog, call->function)->name);
	values__put_arguments(&arguments, &call->arguments);
	strbuf__putc(&out->buf, '(');
	output__put(out, COLOR_CYAN, strbuf__str(&arguments));
	strbuf__puts(&out->buf, call->how == HOW_UNKNOWN ? "), end not seen" : ")");
	if (call->results.len) {
		values__put_results(&results, &call->results);
		strbuf__puts(&out->buf, " = ");
		output__put(out, COLOR_CYAN, strbuf__str(&results));
	}
	output__color_on(out, COLOR_DIM);
	strbuf__printf(&out->buf, "  %s",
		       time_of_day__dated_text(call->start_ns + out->unix_offset_ns).text);
	output__color_off(out, COLOR_DIM);
	strbuf__putc(&out->buf, '\n');
}

static void put_states(struct output *out, struct catalog *catalog,
		       const struct timed_call_event *call)
{
	scoped(vec__release) place_list states = sum_places(catalog, call, false);

	vec__for_each(&states, state)
		strbuf__printf(&out->buf, "%*s%s %s", state == states.items ? 13 : 0,
			       state == states.items ? "" : ", ",
			       units__short_time(state->duration_ns).text,
			       state_of(state->largest));
	strbuf__putc(&out->buf, '\n');
}

/* The path from the watched function, to the library call in which the largest share lay. */
static void put_place(struct output *out, struct catalog *catalog, function_ref watched,
		      const struct place *place)
{
	struct stack stack = catalog__stack(catalog, place->largest->stack);
	const struct function *function = catalog__function(catalog, place->frame.function);
	scoped(strbuf__free) struct strbuf path = {}, location = {};
	size_t first = MAX(place->depth, 1) - 1;

	while (first && stack.frames[first].function != watched)
		first--;
	if (place->depth)
		describe__path(
			&path, catalog,
			catalog__add_stack(catalog, stack.frames, MIN(place->depth + 1, stack.len)),
			first);
	strbuf__printf(&out->buf, "%13s%10s  %-9s  ", "", units__time(place->duration_ns).text,
		       state_of(place->largest));
	output__put(out, COLOR_NONE, path.data ?: function->name);
	strbuf__puts(&location, " (");
	describe__location(&location, function, place->frame.line);
	strbuf__putc(&location, ')');
	output__put(out, COLOR_DIM, location.data);
	strbuf__putc(&out->buf, '\n');
}

static void put_text(struct output *out, struct catalog *catalog, const struct event *event,
		     const place_list *places)
{
	scoped(strbuf__free) struct strbuf path = {};
	size_t start = out->buf.len;
	u64 rest = 0;

	put_heading(out, catalog, event);
	describe__path(&path, catalog, event->stack, 0);
	strbuf__printf(&out->buf, "%13sat ", "");
	output__put(out, COLOR_DIM, strbuf__str(&path));
	strbuf__putc(&out->buf, '\n');
	put_states(out, catalog, &event->timed_call);
	for (size_t i = 0; i < places->len; i++) {
		if (i < MAX_PLACES_SHOWN)
			put_place(out, catalog, event->timed_call.function, &places->items[i]);
		else
			rest += places->items[i].duration_ns;
	}
	if (rest)
		strbuf__printf(&out->buf, "%13s%10s  in %zu more\n", "", units__time(rest).text,
			       places->len - MAX_PLACES_SHOWN);
	strbuf__putc(&out->buf, '\n');
	output__stamp_lines(out, start, event->timed_call.start_ns);
}

int slow_call__print(struct output *out, struct catalog *catalog, const struct event *event)
{
	scoped(vec__release) place_list places = sum_places(catalog, &event->timed_call, true);

	(out->json ? put_json : put_text)(out, catalog, event, &places);
	return output__flush(out);
}
