// SPDX-License-Identifier: MIT
/* The tables of who ran the code: by process, by thread and by task. */
#include "model/flat.h"
#include "model/focus.h"
#include "view/net.h"
#include "view/report/report.h"

static const struct column process_columns[] = {
	{ "total_ns", "TOTAL", COLUMN_TIME, COLUMN_SUM },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "calls", "CALLS", COLUMN_COUNT, COLUMN_SUM | COLUMN_OPTIONAL },
	{ "resumes", "RESUMES", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "total_samples", "SAMPLES", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "pid", "PID", COLUMN_ID, 0 },
	{ "tid", "TID", COLUMN_ID, COLUMN_OPTIONAL },
	{ "thread", "THREAD", COLUMN_TEXT, COLUMN_KEY | COLUMN_OPTIONAL },
	{ "command", "COMMAND", COLUMN_TEXT, COLUMN_KEY },
	{ NET_COLUMN("net_total_ns") | COLUMN_SUM },
};

static void add_tree(struct table *table, const struct profile *profile,
		     const struct profile_root *root)
{
	const struct node_stats *top = &profile__node(profile, root->node)->stats;
	struct node_stats all = {};
	u32 depth = 0;

	for (node_ref ref = root->node; (ref = profile__next(profile, root->node, ref, &depth));)
		node_stats__add(&all, &profile__node(profile, ref)->stats);
	table__add(table, (union cell[ARRAY_SIZE(process_columns)]){
				  { top->total_ns },
				  { top->off_cpu_ns },
				  { all.calls },
				  { all.resumes },
				  { top->samples },
				  { root->pid },
				  { root->tid },
				  { .text = root->name },
				  { .text = root->label },
				  cell__net(profile, top->net),
			  });
}

static struct table *by_tree(const struct profile *profile)
{
	struct table *table = table__new(process_columns, ARRAY_SIZE(process_columns));

	vec__for_each(&profile->roots, root)
		if (profile__node(profile, root->node)->first_child)
			add_tree(table, profile, root);
	net__mark_estimates(table, profile);
	table__sort(table, "total,pid,tid");
	return table;
}

static const struct column task_columns[] = {
	{ "total_ns", "TOTAL", COLUMN_TIME, COLUMN_SUM },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "suspended_ns", "SUSPENDED", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "tasks", "TASKS", COLUMN_COUNT, COLUMN_SUM | COLUMN_OPTIONAL },
	{ "resumes", "RESUMES", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "total_samples", "SAMPLES", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "p50_ns", "P50", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "p99_ns", "P99", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "max_ns", "MAX", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "task", "TASK", COLUMN_TEXT, COLUMN_KEY },
	{ "file", "FILE", COLUMN_TEXT, COLUMN_SRCLINE },
	{ "line", "LINE", COLUMN_ID, COLUMN_SRCLINE },
	{ NET_COLUMN("net_total_ns") | COLUMN_SUM },
};

/* Whichever loop runs it, a task is the outermost coroutine of its stack. */
static bool is_task(const void *context, const struct function *function)
{
	return function->coroutine;
}

static struct table *by_task(const struct profile *profile)
{
	cleanup(profile__free) struct profile *tasks =
		focus__alone(&(struct focus){ .chooses = is_task }, profile);
	cleanup(flat__free) struct flat *flat = flat__new(tasks, NULL);
	struct table *table = table__new(task_columns, ARRAY_SIZE(task_columns));

	vec__for_each(&flat->rows, row) {
		const struct function *function =
			catalog__function(profile->catalog, row->function);
		const struct node_stats *stats = &row->stats;

		table__add(table, (union cell[ARRAY_SIZE(task_columns)]){
					  { stats->total_ns },
					  { stats->off_cpu_ns },
					  { stats->suspended_ns },
					  { stats->calls },
					  { stats->resumes },
					  { stats->samples },
					  { node_stats__percentile(stats, row->latency, 50) },
					  { node_stats__percentile(stats, row->latency, 99) },
					  { stats->max_ns },
					  { .text = function->name },
					  { .text = function->file },
					  { function->line },
					  cell__net(profile, stats->net),
				  });
	}
	net__mark_estimates(table, profile);
	table__sort(table, "total,task");
	if (!table->rows.len)
		table->footnote =
			"no coroutine ran, or the recording is too old to tell them from functions";
	return table;
}

const struct report_kind report_by_process = { "process", .of_profile = by_tree };
const struct report_kind report_by_thread = { "thread", .of_profile = by_tree,
					      .shape.by_thread = true };
const struct report_kind report_by_task = { "task", .of_profile = by_task };
