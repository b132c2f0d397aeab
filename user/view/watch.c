// SPDX-License-Identifier: MIT
#include "view/watch.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "model/profile.h"
#include "model/values/grouping.h"
#include "view/histogram.h"
#include "view/slow_call.h"
#include "view/table.h"

#define HISTOGRAM_WIDTH 72
#define HISTOGRAM_LINES 24

/* For percentiles: so many buckets to each doubling, which keeps them within 1%. */
#define STEP_BITS 6
#define NR_STEPS  (64 << STEP_BITS)

struct timings {
	function_ref function;
	struct timings *whole; /* of the function, if these are of one of its groups; else these */
	struct node_stats stats;
	u64 slow, untimed;
	bool withdrawn;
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
	struct grouping grouping;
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
		timings->whole = timings;
		vec__push(&view->all, timings);
	}
	return hashmap__slot(&view->by_function, function)->pointer = timings;
}

static void count(struct timings *timings, u64 ns, bool slow)
{
	node_stats__add(&timings->stats,
			&(struct node_stats){ 1, .total_ns = ns, .min_ns = ns, .max_ns = ns });
	timings->slow += slow;
	timings->histogram.counts[histogram__bucket(ns)]++;
	timings->steps[latency__bucket(ns, STEP_BITS)]++;
}

static void count_in_group(struct watch_view *view, struct timings *whole,
			   const struct timed_call_event *call, bool slow)
{
	const struct value_request *request = &view->filter->values;
	const struct call_value *value = values__find(
		request->groups_at_return ? &call->results : &call->arguments, request->group);
	struct timings *group =
		timings_of(view, grouping__function(&view->grouping, view->catalog, call->function,
						    value, call->how == HOW_EXCEPTION));

	group->whole = whole;
	count(group, call->duration_ns, slow);
}

static int add_call(struct watch_view *view, const struct event *event)
{
	const struct timed_call_event *call = &event->timed_call;
	bool slow = call->slow && call->duration_ns >= view->filter->min_duration_ns;
	struct timings *timings = timings_of(view, call->function);

	if (timings && call->how != HOW_UNKNOWN)
		count(timings, call->duration_ns, slow);
	if (timings && call->how != HOW_UNKNOWN && view->filter->values.group)
		count_in_group(view, timings, call, slow);
	return timings && slow ? slow_call__print(view->out, view->catalog, event) : 0;
}

static void add_untimed(struct watch_view *view, const struct untimed_calls_event *calls)
{
	struct timings *timings = timings_of(view, calls->function);

	if (!timings)
		return;
	timings->untimed += calls->count;
	timings->withdrawn |= calls->withdrawn;
}

static const struct column columns[] = {
	{ "calls", "CALLS", COLUMN_COUNT, 0 },
	{ "seen_percent", "SEEN", COLUMN_PERCENT, 0 },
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
	table__add(table,
		   (const union cell[ARRAY_SIZE(columns)]){
			   { timings->stats.calls },
			   cell__percent(timings->whole->stats.calls,
					 timings->whole->stats.calls + timings->whole->untimed),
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
	scoped(vec__release) VEC(const struct call_value *) groups = {};
	bool grouped = view->filter->values.group;
	struct output *out = view->out;

	vec__for_each(&view->all, timings) {
		const struct function *function =
			catalog__function(view->catalog, (*timings)->function);

		if ((*timings)->whole->withdrawn ||
		    !((*timings)->stats.calls + (*timings)->untimed) ||
		    (grouped && !function->group))
			continue;
		vec__push(&groups, function->group);
		if ((*timings)->whole->untimed)
			table->footnote =
				"SEEN is the estimated share of calls that were timed; the other columns are of those";
		add_row(table, function, *timings);
		if (out->json || grouped)
			continue;
		output__put(out, COLOR_BOLD, function->name);
		strbuf__puts(&out->buf, ":\n");
		histogram__render(&out->buf, &(*timings)->histogram, HISTOGRAM_WIDTH,
				  HISTOGRAM_LINES, true);
		strbuf__putc(&out->buf, '\n');
	}
	if (grouped) {
		table__add_groups(table, groups.items);
		table__sort(table, "total");
	}
	return table->rows.len ? table__print(table, out) : 0;
}

static int push(struct sink *sink, const struct event *event)
{
	struct watch_view *view = container_of(sink, struct watch_view, sink);
	u64 wanted_ns = view->filter->min_duration_ns;

	if (event->kind == EVENT_START && wanted_ns && wanted_ns < event->start.slow_ns)
		return fail(-ERANGE,
			    "-t is too low: the recording explains only calls of at least %s",
			    units__short_time(event->start.slow_ns).text);
	if (event->kind == EVENT_START) {
		view->out->unix_offset_ns = event->start.unix_time_ns - event->ts;
		return start_event__check_reader(&event->start, "watch");
	}
	if (event->kind == EVENT_UNTIMED_CALLS)
		add_untimed(view, &event->untimed_calls);
	if (event->kind == EVENT_TIMED_CALL)
		return add_call(view, event);
	return event->kind == EVENT_END || event->kind == EVENT_REQUEST ? print_table(view) : 0;
}

static void release(struct sink *sink)
{
	struct watch_view *view = container_of(sink, struct watch_view, sink);

	hashmap__free_all(&view->by_function);
	vec__free(&view->all);
	grouping__free(&view->grouping);
	free(view);
}

struct sink *watch_view__new(struct catalog *catalog, const struct filter *filter,
			     struct output *out)
{
	struct watch_view view = { { push, .free = release }, catalog, filter, .out = out };

	return xmemdup(&view, sizeof(view));
}
