// SPDX-License-Identifier: MIT
#include "view/watch.h"

#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "model/profile.h"
#include "view/describe.h"
#include "view/histogram.h"
#include "view/jsonl.h"
#include "view/table.h"

#define MAX_SHARES_SHOWN 8
#define HISTOGRAM_WIDTH	 72
#define HISTOGRAM_LINES	 24

/* For percentiles: so many buckets to each doubling, which keeps them within 1%. */
#define STEP_BITS 6
#define NR_STEPS  (64 << STEP_BITS)

struct timings {
	function_ref function;
	struct node_stats stats;
	u64 slow;
	struct histogram histogram;
	u64 steps[NR_STEPS];
};

struct watch_view {
	struct sink sink;
	struct catalog *catalog;
	const struct filter *filter;
	struct output *out;
	struct hashmap by_function; /* to its timings, or to NULL if it is not shown */
	VEC(struct timings *) all;
};

static u64 percentile(const struct timings *timings, u64 percent)
{
	u64 rank = howmany(timings->stats.calls * percent, 100);
	u32 step = 0;

	for (u64 below = 0; (below += timings->steps[step]) < rank;)
		step++;
	return MIN(MAX(latency__middle(step, STEP_BITS), timings->stats.min_ns),
		   timings->stats.max_ns);
}

static struct timings *timings_of(struct watch_view *view, function_ref function)
{
	const struct hashmap_entry *known = hashmap__find(&view->by_function, function);
	struct timings *timings = NULL;

	if (known)
		return known->pointer;
	if (!view->filter->only.len ||
	    filter__verdict(view->filter, catalog__function(view->catalog, function)) &
		    VERDICT_ONLY) {
		timings = xnew(struct timings);
		timings->function = function;
	}
	return hashmap__slot(&view->by_function, function)->pointer = timings;
}

static void count(struct watch_view *view, struct timings *timings, u64 ns, bool slow)
{
	if (!timings->stats.calls)
		vec__push(&view->all, timings);
	node_stats__add(&timings->stats,
			&(struct node_stats){ 1, .total_ns = ns, .min_ns = ns, .max_ns = ns });
	timings->slow += slow;
	timings->histogram.counts[histogram__bucket(ns)]++;
	timings->steps[latency__bucket(ns, STEP_BITS)]++;
}

static const char *state_of(const struct share *share)
{
	if (share->kind == SHARE_WAITING)
		return wait_reason__name(share->reason);
	return share->kind == SHARE_RUNNING ? "running" : "suspended";
}

static u64 time_in(const struct timed_call_event *call, enum share_kind kind)
{
	u64 sum = 0;

	for (size_t i = 0; i < call->breakdown.len; i++)
		sum += call->breakdown.items[i].kind == kind ? call->breakdown.items[i].duration_ns
							     : 0;
	return sum;
}

/* Enough that a forged recording can neither end the value nor put control characters in a line. */
static bool is_json_scalar(const char *text)
{
	if (*text != '"')
		return *text && !text[strspn(text, "0123456789.+-e"
						   "true"
						   "false"
						   "null")];
	for (text++; (u8)*text >= ' ' && *text != '"'; text++)
		text += *text == '\\' && (u8)text[1] >= ' ';
	return !strcmp(text, "\"");
}

static void put_json(struct watch_view *view, const struct event *event)
{
	const struct timed_call_event *call = &event->timed_call;
	struct json json = json__open_line(&view->out->buf, "slow_call");

	json__uint(&json, "ts_ns", call->start_ns);
	json__uint(&json, "pid", event->pid);
	json__uint(&json, "tid", event->tid);
	jsonl__put_frame(&json, view->catalog, (struct frame){ call->function, 0 });
	json__uint(&json, "duration_ns", call->duration_ns);
	json__bool(&json, "ended", call->how != HOW_UNKNOWN);
	json__uint(&json, "running_ns", time_in(call, SHARE_RUNNING));
	json__uint(&json, "off_cpu_ns", time_in(call, SHARE_WAITING));
	json__uint(&json, "suspended_ns", time_in(call, SHARE_SUSPENDED));
	json__open_object(&json, "args");
	vec__for_each(&call->arguments, argument)
		if (is_json_scalar(argument->json))
			json__raw(&json, argument->name, argument->json);
		else
			json__string(&json, argument->name, argument->text);
	json__close_object(&json);
	jsonl__put_stack(&json, "stack", view->catalog, event->stack);
	json__open_array(&json, "breakdown");
	vec__for_each(&call->breakdown, share) {
		const struct function *culprit = describe__culprit(view->catalog, share->stack);

		json__open_object(&json, NULL);
		json__string(&json, "function", culprit ? culprit->name : NULL);
		json__uint(&json, "duration_ns", share->duration_ns);
		json__string(&json, "state", state_of(share));
		json__bool(&json, "off_cpu", share->kind == SHARE_WAITING);
		jsonl__put_stack(&json, "stack", view->catalog, share->stack);
		json__close_object(&json);
	}
	json__close_array(&json);
	json__close_line(&json);
}

static void put_heading(struct watch_view *view, const struct event *event)
{
	const struct timed_call_event *call = &event->timed_call;
	struct output *out = view->out;

	strbuf__printf(&out->buf, "%c%10s [%7u] ", call->how == HOW_UNKNOWN ? '>' : ' ',
		       units__time(call->duration_ns).text, event->tid);
	output__put(out, COLOR_BOLD, catalog__function(view->catalog, call->function)->name);
	strbuf__putc(&out->buf, '(');
	for (size_t i = 0; i < call->arguments.len; i++) {
		strbuf__puts(&out->buf, i ? ", " : "");
		output__put(out, COLOR_NONE, call->arguments.items[i].name);
		strbuf__putc(&out->buf, '=');
		output__put(out, COLOR_CYAN, call->arguments.items[i].text);
	}
	strbuf__puts(&out->buf, call->how == HOW_UNKNOWN ? "), end not seen\n" : ")\n");
}

static void put_share(struct watch_view *view, const struct event *event, const struct share *share)
{
	struct stack stack = catalog__stack(view->catalog, share->stack);
	scoped(strbuf__free) struct strbuf text = {};
	struct output *out = view->out;

	strbuf__printf(&out->buf, "%13s%10s  %-9s  ", "", units__time(share->duration_ns).text,
		       state_of(share));
	describe__path(&text, view->catalog, share->stack,
		       MIN(catalog__stack(view->catalog, event->stack).len, MAX(stack.len, 1)) - 1);
	output__put(out, COLOR_NONE, strbuf__str(&text));
	if (stack.len && share->stack != event->stack) {
		struct frame last = stack.frames[stack.len - 1];

		strbuf__truncate(&text, 0);
		strbuf__puts(&text, " (");
		describe__location(&text, catalog__function(view->catalog, last.function),
				   last.line);
		strbuf__putc(&text, ')');
		output__put(out, COLOR_DIM, text.data);
	}
	strbuf__putc(&out->buf, '\n');
}

static void put_text(struct watch_view *view, const struct event *event)
{
	const struct timed_call_event *call = &event->timed_call;
	scoped(strbuf__free) struct strbuf path = {};
	struct output *out = view->out;
	u64 rest = 0;

	put_heading(view, event);
	describe__path(&path, view->catalog, event->stack, 0);
	strbuf__printf(&out->buf, "%13sat ", "");
	output__put(out, COLOR_DIM, strbuf__str(&path));
	strbuf__putc(&out->buf, '\n');
	for (size_t i = 0; i < call->breakdown.len; i++) {
		if (i < MAX_SHARES_SHOWN)
			put_share(view, event, &call->breakdown.items[i]);
		else
			rest += call->breakdown.items[i].duration_ns;
	}
	if (rest)
		strbuf__printf(&out->buf, "%13s%10s  elsewhere\n", "", units__time(rest).text);
	strbuf__putc(&out->buf, '\n');
}

static int add_call(struct watch_view *view, const struct event *event)
{
	const struct timed_call_event *call = &event->timed_call;
	bool slow = call->slow && call->duration_ns >= view->filter->min_duration_ns;
	struct timings *timings = timings_of(view, call->function);

	if (timings && call->how != HOW_UNKNOWN)
		count(view, timings, call->duration_ns, slow);
	if (!timings || !slow)
		return 0;
	if (view->out->json)
		put_json(view, event);
	else
		put_text(view, event);
	return output__flush(view->out);
}

static const struct column columns[] = {
	{ "calls", "CALLS", COLUMN_COUNT, 0 },
	{ "slow_calls", "SLOW", COLUMN_COUNT, 0 },
	{ "total_ns", "TOTAL", COLUMN_TIME, 0 },
	{ "min_ns", "MIN", COLUMN_TIME, 0 },
	{ "p50_ns", "P50", COLUMN_TIME, 0 },
	{ "p90_ns", "P90", COLUMN_TIME, 0 },
	{ "p99_ns", "P99", COLUMN_TIME, 0 },
	{ "max_ns", "MAX", COLUMN_TIME, 0 },
	{ "function", "FUNCTION", COLUMN_TEXT, 0 },
	{ "file", NULL, COLUMN_TEXT, 0 },
	{ "line", NULL, COLUMN_ID, 0 },
	{ "histogram", NULL, COLUMN_TEXT, COLUMN_RAW },
};

static void add_row(struct table *table, const struct function *function,
		    const struct timings *timings)
{
	scoped(strbuf__free) struct strbuf buckets = {};
	struct json json = { .out = &buckets };

	json__open_array(&json, NULL);
	for (u32 i = 0; i < HISTOGRAM_BUCKETS; i++) {
		if (!timings->histogram.counts[i])
			continue;
		json__open_object(&json, NULL);
		json__uint(&json, "from_ns", histogram__floor(i));
		json__uint(&json, "count", timings->histogram.counts[i]);
		json__close_object(&json);
	}
	json__close_array(&json);
	table__add(table, (const union cell[ARRAY_SIZE(columns)]){
				  { timings->stats.calls },
				  { timings->slow },
				  { timings->stats.total_ns },
				  { timings->stats.min_ns },
				  { percentile(timings, 50) },
				  { percentile(timings, 90) },
				  { percentile(timings, 99) },
				  { timings->stats.max_ns },
				  { .text = function->name },
				  { .text = function->file },
				  { function->line },
				  { .text = buckets.data },
			  });
}

static int print_table(struct watch_view *view)
{
	cleanup(table__free) struct table *table = table__new(columns, ARRAY_SIZE(columns));
	struct output *out = view->out;

	vec__for_each(&view->all, timings) {
		const struct function *function =
			catalog__function(view->catalog, (*timings)->function);

		add_row(table, function, *timings);
		if (out->json)
			continue;
		output__put(out, COLOR_BOLD, function->name);
		strbuf__puts(&out->buf, ":\n");
		histogram__render(&out->buf, &(*timings)->histogram, HISTOGRAM_WIDTH,
				  HISTOGRAM_LINES, true);
		strbuf__putc(&out->buf, '\n');
	}
	return view->all.len ? table__print(table, out) : 0;
}

static int push(struct sink *sink, const struct event *event)
{
	struct watch_view *view = container_of(sink, struct watch_view, sink);
	u64 wanted_ns = view->filter->min_duration_ns;

	if (event->kind == EVENT_START && wanted_ns && wanted_ns < event->start.slow_ns)
		return fail(-ERANGE,
			    "-t is too low: the recording explains only calls of at least %s",
			    units__short_time(event->start.slow_ns).text);
	if (event->kind == EVENT_START)
		return start_event__check_reader(&event->start, "watch");
	if (event->kind == EVENT_TIMED_CALL)
		return add_call(view, event);
	return event->kind == EVENT_END ? print_table(view) : 0;
}

static void release(struct sink *sink)
{
	struct watch_view *view = container_of(sink, struct watch_view, sink);

	hashmap__free_all(&view->by_function);
	vec__free(&view->all);
	free(view);
}

struct sink *watch_view__new(struct catalog *catalog, const struct filter *filter,
			     struct output *out)
{
	static const struct sink_ops ops = { .push = push, .free = release };

	return xmemdup(&(struct watch_view){ { &ops }, catalog, filter, .out = out },
		       sizeof(struct watch_view));
}
