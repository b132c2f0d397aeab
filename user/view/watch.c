// SPDX-License-Identifier: MIT
#include "view/watch.h"

#include "base/alloc.h"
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
	u64 latency[LATENCY_BUCKETS];
	u64 steps[NR_STEPS];
};

struct watch_view {
	struct catalog *catalog;
	struct output *out;
	struct hashmap by_function;
	VEC(struct timings *) all;
};

struct watch_view *watch_view__new(struct catalog *catalog, struct output *out)
{
	return xmemdup(&(struct watch_view){ catalog, .out = out }, sizeof(struct watch_view));
}

void watch_view__free(struct watch_view *view)
{
	hashmap__free_all(&view->by_function);
	vec__free(&view->all);
	free(view);
}

static u32 step_of(u64 ns)
{
	u32 shift = 63 - __builtin_clzll(ns | 1 << STEP_BITS) - STEP_BITS;

	return (shift << STEP_BITS) + (ns >> shift);
}

static u64 middle_of(u32 step)
{
	u32 shift = MAX(step >> STEP_BITS, 1) - 1;

	return ((u64)(step - (shift << STEP_BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

static u64 percentile(const struct timings *timings, u64 percent)
{
	u64 rank = howmany(timings->stats.calls * percent, 100);
	u32 step = 0;

	for (u64 below = 0; (below += timings->steps[step]) < rank;)
		step++;
	return MIN(MAX(middle_of(step), timings->stats.min_ns), timings->stats.max_ns);
}

static void count(struct watch_view *view, const struct timed_call *call)
{
	struct hashmap_entry *entry = hashmap__slot(&view->by_function, call->function);
	struct timings *timings = entry->pointer;
	u64 ns = call->duration_ns;

	if (!timings) {
		timings = entry->pointer = xnew(struct timings);
		timings->function = call->function;
		vec__push(&view->all, timings);
	}
	node_stats__add(&timings->stats,
			&(struct node_stats){ 1, .total_ns = ns, .min_ns = ns, .max_ns = ns });
	timings->slow += call->slow;
	timings->latency[latency__bucket_fast(ns)]++;
	timings->steps[step_of(ns)]++;
}

static const char *state_of(const struct share *share)
{
	if (share->kind == SHARE_WAITING)
		return wait_reason__name(share->reason);
	return share->kind == SHARE_RUNNING ? "running" : "suspended";
}

static u64 time_in(const struct timed_call *call, enum share_kind kind)
{
	u64 sum = 0;

	for (size_t i = 0; i < call->nr_shares; i++)
		sum += call->shares[i].kind == kind ? call->shares[i].duration_ns : 0;
	return sum;
}

static void put_json(struct watch_view *view, const struct timed_call *call)
{
	struct json json = json__open_line(&view->out->buf, "slow_call");

	json__uint(&json, "ts_ns", call->start_ns);
	json__uint(&json, "pid", call->pid);
	json__uint(&json, "tid", call->tid);
	jsonl__put_frame(&json, view->catalog, (struct frame){ call->function, 0 });
	json__uint(&json, "duration_ns", call->duration_ns);
	json__bool(&json, "ended", call->how != HOW_UNKNOWN);
	json__uint(&json, "running_ns", time_in(call, SHARE_RUNNING));
	json__uint(&json, "off_cpu_ns", time_in(call, SHARE_WAITING));
	json__uint(&json, "suspended_ns", time_in(call, SHARE_SUSPENDED));
	json__open_object(&json, "args");
	for (size_t i = 0; i < call->nr_arguments; i++)
		json__raw(&json, call->arguments[i].name, call->arguments[i].json);
	json__close_object(&json);
	jsonl__put_stack(&json, "stack", view->catalog, call->stack);
	json__open_array(&json, "breakdown");
	for (const struct share *share = call->shares; share < call->shares + call->nr_shares;
	     share++) {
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

static void put_heading(struct watch_view *view, const struct timed_call *call)
{
	struct output *out = view->out;

	strbuf__printf(&out->buf, "%c%10s [%7u] ", call->how == HOW_UNKNOWN ? '>' : ' ',
		       units__time(call->duration_ns).text, call->tid);
	output__put(out, COLOR_BOLD, catalog__function(view->catalog, call->function)->name);
	strbuf__putc(&out->buf, '(');
	for (size_t i = 0; i < call->nr_arguments; i++) {
		strbuf__puts(&out->buf, i ? ", " : "");
		output__put(out, COLOR_NONE, call->arguments[i].name);
		strbuf__putc(&out->buf, '=');
		output__put(out, COLOR_CYAN, call->arguments[i].text);
	}
	strbuf__puts(&out->buf, call->how == HOW_UNKNOWN ? "), end not seen\n" : ")\n");
}

static void put_share(struct watch_view *view, const struct timed_call *call,
		      const struct share *share)
{
	struct stack stack = catalog__stack(view->catalog, share->stack);
	scoped(strbuf__free) struct strbuf text = {};
	struct output *out = view->out;

	strbuf__printf(&out->buf, "%13s%10s  %-9s  ", "", units__time(share->duration_ns).text,
		       state_of(share));
	describe__path(&text, view->catalog, share->stack,
		       MIN(catalog__stack(view->catalog, call->stack).len, MAX(stack.len, 1)) - 1);
	output__put(out, COLOR_NONE, strbuf__str(&text));
	if (stack.len && share->stack != call->stack) {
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

static void put_text(struct watch_view *view, const struct timed_call *call)
{
	scoped(strbuf__free) struct strbuf path = {};
	struct output *out = view->out;
	u64 rest = 0;

	put_heading(view, call);
	describe__path(&path, view->catalog, call->stack, 0);
	strbuf__printf(&out->buf, "%13sat ", "");
	output__put(out, COLOR_DIM, strbuf__str(&path));
	strbuf__putc(&out->buf, '\n');
	for (size_t i = 0; i < call->nr_shares; i++) {
		if (i < MAX_SHARES_SHOWN)
			put_share(view, call, &call->shares[i]);
		else
			rest += call->shares[i].duration_ns;
	}
	if (rest)
		strbuf__printf(&out->buf, "%13s%10s  elsewhere\n", "", units__time(rest).text);
	strbuf__putc(&out->buf, '\n');
}

int watch_view__add(struct watch_view *view, const struct timed_call *call)
{
	if (call->how != HOW_UNKNOWN)
		count(view, call);
	if (!call->slow)
		return 0;
	if (view->out->json)
		put_json(view, call);
	else
		put_text(view, call);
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
	for (u32 i = 0; i < LATENCY_BUCKETS; i++) {
		if (!timings->latency[i])
			continue;
		json__open_object(&json, NULL);
		json__uint(&json, "from_ns", latency__floor(i));
		json__uint(&json, "count", timings->latency[i]);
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

s64 watch_view__finish(struct watch_view *view)
{
	cleanup(table__free) struct table *table = table__new(columns, ARRAY_SIZE(columns));
	struct output *out = view->out;
	s64 calls = 0;

	vec__for_each(&view->all, timings) {
		const struct function *function =
			catalog__function(view->catalog, (*timings)->function);

		calls += (s64)(*timings)->stats.calls;
		add_row(table, function, *timings);
		if (out->json)
			continue;
		output__put(out, COLOR_BOLD, function->name);
		strbuf__puts(&out->buf, ":\n");
		histogram__render(&out->buf, (*timings)->latency, HISTOGRAM_WIDTH, HISTOGRAM_LINES,
				  true);
		strbuf__putc(&out->buf, '\n');
	}
	return calls ? table__print(table, out) ?: calls : 0;
}
