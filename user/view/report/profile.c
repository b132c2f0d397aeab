// SPDX-License-Identifier: MIT
/* The tables of where in the code the time went: by function and by line. */
#include "base/clock.h"
#include "base/units.h"
#include "model/flat.h"
#include "model/work.h"
#include "view/net.h"
#include "view/report/report.h"

#define PARKED_NAMES	  3
#define NOTABLY_PARKED_NS (10 * NS_PER_MS)

static const struct column exact_columns[] = {
	{ "work_ns", "WORK", COLUMN_TIME, 0 },
	{ "parked_ns", NULL, COLUMN_TIME, 0 },
	{ "total_ns", "TOTAL", COLUMN_TIME, COLUMN_SUM },
	{ "self_ns", "SELF", COLUMN_TIME, COLUMN_SUM },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "suspended_ns", "SUSPENDED", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "calls", "CALLS", COLUMN_COUNT, COLUMN_SUM },
	{ "resumes", "RESUMES", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "min_ns", "MIN", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "p50_ns", "P50", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "p99_ns", "P99", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "max_ns", "MAX", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "function", "FUNCTION", COLUMN_TEXT, COLUMN_KEY },
	{ "file", "FILE", COLUMN_TEXT, COLUMN_SRCLINE },
	{ "line", "LINE", COLUMN_ID, COLUMN_SRCLINE },
	{ NET_COLUMN("net_work_ns") },
	{ NET_COLUMN("net_total_ns") | COLUMN_SUM },
	{ NET_COLUMN("net_self_ns") | COLUMN_SUM },
};

static const struct column sampled_columns[] = {
	{ "work_percent", "WORK%", COLUMN_PERCENT, 0 },
	{ "work_ns", NULL, COLUMN_TIME, 0 },
	{ "parked_ns", NULL, COLUMN_TIME, 0 },
	{ "self_percent", "SELF%", COLUMN_PERCENT, 0 },
	{ "total_percent", "TOTAL%", COLUMN_PERCENT, 0 },
	{ "self_ns", "SELF", COLUMN_TIME, COLUMN_SUM },
	{ "total_ns", "TOTAL", COLUMN_TIME, COLUMN_SUM },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "self_samples", "SAMPLES", COLUMN_COUNT, 0 },
	{ "total_samples", NULL, COLUMN_COUNT, 0 },
	{ "function", "FUNCTION", COLUMN_TEXT, COLUMN_KEY },
	{ "file", "FILE", COLUMN_TEXT, COLUMN_SRCLINE },
	{ "line", "LINE", COLUMN_ID, COLUMN_SRCLINE },
};

static void add_exact(struct table *table, const struct profile *profile,
		      const struct flat_row *row, const struct function *function,
		      const struct work *work)
{
	const struct node_stats *stats = &row->stats;
	const union cell cells[ARRAY_SIZE(exact_columns)] = {
		{ work->functions[row->function].work_ns },
		{ work->functions[row->function].parked_ns },
		{ stats->total_ns },
		{ row->self_ns },
		{ stats->off_cpu_ns },
		{ stats->suspended_ns },
		{ stats->calls },
		{ stats->resumes },
		{ stats->min_ns },
		{ node_stats__percentile(stats, row->latency, 50) },
		{ node_stats__percentile(stats, row->latency, 99) },
		{ stats->max_ns },
		{ .text = function->name },
		{ .text = function->file },
		{ function->line },
		cell__net(profile, work->functions[row->function].net),
		cell__net(profile, stats->net),
		cell__net(profile, row->self_net),
	};

	table__add(table, cells);
}

static void add_sampled(struct table *table, const struct flat_row *row,
			const struct function *function, const struct work *work, u64 whole_ns)
{
	const union cell cells[ARRAY_SIZE(sampled_columns)] = {
		cell__percent(work->functions[row->function].work_ns, work->total_ns),
		{ work->functions[row->function].work_ns },
		{ work->functions[row->function].parked_ns },
		cell__percent(row->self_ns, whole_ns),
		cell__percent(row->stats.total_ns, whole_ns),
		{ row->self_ns },
		{ row->stats.total_ns },
		{ row->stats.off_cpu_ns },
		{ row->self_samples },
		{ row->stats.samples },
		{ .text = function->name },
		{ .text = function->file },
		{ function->line },
	};

	table__add(table, cells);
}

/* Takes the function that was parked longest out of `work`, and appends it. */
static void put_most_parked(struct strbuf *text, const struct catalog *catalog, struct work *work)
{
	struct function_work *most = work->functions;

	for (function_ref ref = 1; ref < catalog__function_count(catalog); ref++)
		if (work->functions[ref].parked_ns > most->parked_ns)
			most = &work->functions[ref];
	if (most->parked_ns < NOTABLY_PARKED_NS)
		return;
	strbuf__printf(text, "%s%s in %s", text->len ? ", " : "parked, and not counted as work: ",
		       units__short_time(most->parked_ns).text,
		       catalog__function(catalog, most - work->functions)->name);
	most->parked_ns = 0;
}

/* The rows that the order of text moves down most are named, so that none is missed. */
static const char *describe_parked(struct table *table, const struct catalog *catalog,
				   struct work *work)
{
	scoped(strbuf__free) struct strbuf text = {};

	for (int i = 0; i < PARKED_NAMES; i++)
		put_most_parked(&text, catalog, work);
	return text.len ? intern__text(&table->strings, text.data) : NULL;
}

static struct table *by_function(const struct profile *profile)
{
	bool sampled = profile->mode == CALLS_SAMPLED;
	cleanup(flat__free) struct flat *flat = flat__new(profile, NULL);
	scoped(work__free) struct work work = work__by_function(profile);
	struct table *table = sampled ? table__new(sampled_columns, ARRAY_SIZE(sampled_columns))
				      : table__new(exact_columns, ARRAY_SIZE(exact_columns));
	scoped(vec__release) VEC(const struct call_value *) groups = {};

	vec__for_each(&flat->rows, row) {
		const struct function *function =
			catalog__function(profile->catalog, row->function);

		if (profile->grouped && !function->group)
			continue;
		vec__push(&groups, function->group);
		if (sampled)
			add_sampled(table, row, function, &work, flat->total_ns);
		else
			add_exact(table, profile, row, function, &work);
	}
	net__mark_estimates(table, profile);
	if (profile->grouped)
		table__add_groups(table, groups.items);
	table__sort(table, sampled ? "self,total,function" : "total,self,function");
	if (profile->grouped)
		return table;
	table->text_order = "work_ns";
	table->footnote = describe_parked(table, profile->catalog, &work);
	return table;
}

static const struct column line_columns[] = {
	{ "self_percent", "SELF%", COLUMN_PERCENT, 0 },
	{ "total_percent", "TOTAL%", COLUMN_PERCENT, 0 },
	{ "self_ns", "SELF", COLUMN_TIME, COLUMN_SUM },
	{ "total_ns", "TOTAL", COLUMN_TIME, COLUMN_SUM },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "self_samples", "SAMPLES", COLUMN_COUNT, 0 },
	{ "total_samples", NULL, COLUMN_COUNT, 0 },
	{ "function", "FUNCTION", COLUMN_TEXT, COLUMN_KEY },
	{ "line", "LINE", COLUMN_ID, COLUMN_KEY | COLUMN_OPTIONAL },
	{ "file", "FILE", COLUMN_TEXT, 0 },
};

static struct table *by_line(const struct profile *profile)
{
	cleanup(flat__free) struct flat *flat =
		flat__new(profile, &(struct flat_opts){ .by_line = true });
	struct table *table = table__new(line_columns, ARRAY_SIZE(line_columns));

	vec__for_each(&flat->rows, row) {
		const struct function *function =
			catalog__function(profile->catalog, row->function);

		table__add(table, (union cell[ARRAY_SIZE(line_columns)]){
					  cell__percent(row->self_ns, flat->total_ns),
					  cell__percent(row->stats.total_ns, flat->total_ns),
					  { row->self_ns },
					  { row->stats.total_ns },
					  { row->stats.off_cpu_ns },
					  { row->self_samples },
					  { row->stats.samples },
					  { .text = function->name },
					  { row->line },
					  { .text = function->file },
				  });
	}
	table__sort(table, "self,total,function,line");
	return table;
}

const struct report_kind report_by_function = { "function", .of_profile = by_function };
const struct report_kind report_by_line = { "line", .of_profile = by_line, .shape.by_line = true };
