// SPDX-License-Identifier: MIT
#include "view/report.h"

#include "cmd/command.h"
#include "cmd/first_error.h"
#include "cmd/run.h"
#include "model/estimate.h"
#include "view/net.h"

struct report_args {
	struct run_opts run;
	const struct report_kind *kind;
	const char *sort;
	const char *other; /* --diff */
	u32 limit;
	struct run_opts other_opts;
	struct run other_run;
};

/* What a table is made of: the profile, or else the run's sink. */
struct reading {
	struct run *run;
	struct profile *profile;
	bool usable; /* which it may be in spite of an error */
};

static void reading__free(struct reading *reading)
{
	profile__free_guard(&reading->profile);
}

static int gather(struct reading *reading, const struct report_kind *kind)
{
	struct run *run = reading->run;
	int err;

	if (kind->of_profile)
		err = run__gather_profile(run, &reading->profile);
	else
		err = run__start(run, kind->new_sink(run->catalog)) ?: run__drain(run);
	if (!run->summary->ended || (kind->of_profile && !reading->profile))
		return err;
	if (!err && run->recording) {
		err = report__check_source(kind, &run->summary->start);
		if (err)
			return err;
	}
	reading->usable = true;
	return err;
}

static int gather_other(struct reading *reading, struct report_args *args)
{
	args->other_opts = (struct run_opts){ .input = args->other,
					      .filter = args->run.filter,
					      .measured = args->run.measured };
	return run__open(reading->run, &args->other_opts) ?: gather(reading, args->kind);
}

/* Text shows estimates, but does not compare them with measured times. */
static void prefer_net(const struct reading *reading, const struct reading *other)
{
	if (!reading->profile || reading->run->results.out.json ||
	    (other->profile && other->profile->times != reading->profile->times))
		return;
	profile__prefer_net(reading->profile);
	if (other->profile)
		profile__prefer_net(other->profile);
}

static struct table *tabulate(const struct reading *reading, const struct report_kind *kind)
{
	struct run *run = reading->run;
	struct table *table;

	if (reading->profile)
		filter__mark_profile(&run->filter, reading->profile);
	table = reading->profile ? kind->of_profile(reading->profile) : kind->of_sink(run->sink);
	if (run->recording && kind->needs_sched && !table->rows.len)
		notify("no waits were found; a recording made with --no-sched has none");
	return table;
}

/* Replaces the table by its difference from that of the other recording. */
static int compare(const struct reading *other, const struct report_kind *kind,
		   struct table **table)
{
	cleanup(table__free) struct table *before = take(*table);
	cleanup(table__free) struct table *after = tabulate(other, kind);

	return table__diff(before, after, table);
}

static int print_table(struct run *run, const struct report_args *args, struct table *table)
{
	const char *order = args->sort ?: run->results.out.json ? NULL : table->text_order;
	int err = order ? table__sort(table, order) : 0;

	if (err)
		return err;
	table->limit = args->limit;
	run__begin_printing(run);
	return table__print(table, &run->results.out);
}

static int report(struct run *run)
{
	struct report_args *args = container_of(run->opts, struct report_args, run);
	scoped(first_error__free) struct first_error first = {};
	scoped(reading__free) struct reading reading = { .run = run },
					     other = { .run = &args->other_run };
	cleanup(table__free) struct table *table = NULL;
	int err = args->other ? results__check_distinct(&args->run.output, args->other) : 0;

	first_error__keep(&first, err ?: run__open_results(run) ?: gather(&reading, args->kind));
	err = reading.usable && args->other ? gather_other(&other, args) : 0;
	first_error__keep(&first, err);
	if (err || !reading.usable)
		return first_error__restore(&first);

	prefer_net(&reading, &other);
	table = tabulate(&reading, args->kind);
	if (args->other) {
		run->compared = other.run;
		first_error__keep(&first, compare(&other, args->kind, &table));
	}
	if (table)
		first_error__keep(&first, print_table(run, args, table));
	if (table && reading.profile)
		first_error__keep(&first, net__explain(reading.profile, &run->results.out));
	return first_error__restore(&first);
}

/* Asks the capture for what the table needs, and for no more. */
static int fit_capture(struct report_args *args)
{
	const struct report_kind *kind = args->kind;
	const struct filter *filter = &args->run.filter;
	struct capture_opts *capture = &args->run.capture;
	bool wants_calls = filter->only.len || filter->drop.len || capture->builtins ||
			   capture->natives.len || capture->source || capture->max_overhead;

	if (kind->needs_sched && capture->no_sched)
		return fail(-EINVAL, "--by %s cannot be combined with --no-sched", kind->name);
	if (kind->of_profile)
		return run__check_profile_opts(&args->run);
	capture->extra_events |= kind->extra_events;
	capture->no_sched = !kind->needs_sched;
	if (capture->call_mode == CALLS_EXACT && !wants_calls)
		capture->call_mode = CALLS_NONE;
	return 0;
}

/* Tries -s on an empty table, so that a typo does not cost a capture. */
static int check_sort(const struct report_args *args, enum call_mode mode)
{
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	cleanup(profile__free) struct profile *profile = profile__new(catalog);
	const struct report_kind *kind = args->kind;
	cleanup(sink__free) struct sink *sink = kind->new_sink ? kind->new_sink(catalog) : NULL;
	cleanup(table__free) struct table *table = NULL;
	cleanup(table__free) struct table *diff = NULL;

	profile->mode = mode;
	table = sink ? kind->of_sink(sink) : kind->of_profile(profile);
	return (args->other ? table__diff(table, table, &diff) : 0)
		       ?: table__sort(diff ?: table, args->sort);
}

static int check_options(struct report_args *args)
{
	if (target__is_given(&args->run.capture.target))
		return fit_capture(args)
			       ?: args->sort ? check_sort(args, args->run.capture.call_mode)
					     : 0;
	/* Which columns a recording has is not known yet. */
	return args->sort && check_sort(args, CALLS_SAMPLED) ? check_sort(args, CALLS_EXACT) : 0;
}

static int run_report(void *opaque, const char *command_line)
{
	struct report_args *args = opaque;
	int status;

	args->kind = args->kind ?: &report_by_function;
	if (check_options(args))
		return command__misuse("report");
	status = run__command(&args->run, command_line, report);
	run__free(&args->other_run);
	return status;
}

static int parse_kind(const struct option *option, const char *text, void *field)
{
	return report__find_kind(text, field);
}

static const struct option_type option_kind = { .parse = parse_kind };

static const char *const kind_names[] = {
	"function", "process", "syscall", "wait", "gil", "gc", "import", "stall", NULL,
};

static const struct option report_options[] = {
	{ OPTION("by", 0, "KIND", kind, struct report_args, kind), .choices = kind_names,
	  .help = "What a row stands for; the default is function" },
	{ OPTION("sort", 's', "COLUMN,...", text, struct report_args, sort),
	  .help = "Sort by these columns, such as total, self, calls or max" },
	{ OPTION("limit", 'n', "N", count, struct report_args, limit),
	  .help = "Only the first N rows" },
	{ OPTION("diff", 0, "FILE", path, struct report_args, other), .excludes = ANY_TARGET,
	  .help = "Show the change from the recording of -i to this one" },
	{},
};

static const struct option_group groups[] = {
	{ "Table", .options = report_options },
	{ TARGET_GROUP(struct report_args, run.capture.target) },
	{ CAPTURE_GROUP(struct report_args, run.capture), .needs = ANY_TARGET },
	{ INPUT_GROUP(struct report_args, run.input) },
	{ FILTER_GROUP(struct report_args, run.filter) },
	{ LIBRARY_GROUP(struct report_args, run.filter) },
	{ TIMES_GROUP(struct report_args, run.measured) },
	{ DISPLAY_GROUP(struct report_args, run.display), .only = "srcline color" },
	{ OUTPUT_GROUP(struct report_args, run.output) },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace report -p 4120 -d 10s -s self",
	  "Where a running process spends its time" },
	{ "sudo pybpftrace report --by import -- python3 app.py",
	  "Why a program is slow to start" },
	{ "pybpftrace report -i before.data --diff after.data", "What a change did" },
	{},
};

const struct command report_command = {
	.name = "report",
	.usage = "[OPTIONS] [TARGET | FILE]",
	.summary = "Print a table by function, process, system call and more",
	.description =
		"Prints a table of where the time went. With a target, calls are summed in the "
		"kernel until it ends or Ctrl-C; without, a recording is read.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct report_args),
	.run = run_report,
};
