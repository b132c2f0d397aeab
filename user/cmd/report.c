// SPDX-License-Identifier: MIT
#include "view/report/report.h"

#include "base/error.h"
#include "cmd/command.h"
#include "cmd/options/diff.h"
#include "cmd/run.h"
#include "model/estimate.h"
#include "view/net.h"
#include "view/table_check.h"

#define EXIT_CONDITION_MET 3

struct report_args {
	struct run_opts run;
	const struct report_kind *kind;
	const char *sort;
	struct diff_opts diff;
	u32 limit;
	struct condition fail_if;
	struct run_opts other_opts;
	struct run other_run;
};

/* What a table is made of: the profile, or else the groups, which the run owns. */
struct reading {
	struct run *run;
	struct profile *profile;
	struct groups *groups;
	u64 length_ns; /* if it is one of two stretches */
	bool usable;   /* which it may be in spite of an error */
};

static void reading__free(struct reading *reading)
{
	profile__free_guard(&reading->profile);
}

static int gather(struct reading *reading, const struct report_kind *kind)
{
	struct run *run = reading->run;
	int err;

	if (kind->of_profile) {
		err = run__gather_profile(run, &kind->shape, &reading->profile);
	} else {
		reading->groups = groups__new(run->catalog, &kind->gathering);
		err = run__start(run, &reading->groups->sink) ?: run__drain(run);
	}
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

static int gather_other(struct reading *reading, struct reading *other, struct report_args *args)
{
	int err = run__open(other->run, &args->other_opts) ?: gather(other, args->kind);

	if (err || !diff_opts__is_stretch(&args->diff))
		return err;
	return diff__measure(other->run, "after", &other->length_ns)
		       ?: diff__measure(reading->run, "before", &reading->length_ns);
}

/* Estimates are not compared with measured times. */
static bool can_estimate(const struct reading *reading, const struct reading *other)
{
	return reading->profile && reading->profile->times != TIMES_MEASURED &&
	       (!other->profile || other->profile->times != TIMES_MEASURED);
}

static void prefer_net(const struct reading *reading, const struct reading *other)
{
	if (reading->run->results.out.json || !can_estimate(reading, other))
		return;
	profile__prefer_net(reading->profile);
	if (other->profile)
		profile__prefer_net(other->profile);
}

static struct table *table_of(const struct reading *reading, const struct report_kind *kind)
{
	if (!reading->profile)
		return kind->of_groups(reading->groups);
	filter__mark_profile(&reading->run->filter, reading->profile);
	return kind->of_profile(reading->profile);
}

/* With --diff, of the change from the first recording to the other. */
static int tabulate(const struct reading *reading, const struct reading *other,
		    const struct report_kind *kind, struct table **table)
{
	cleanup(table__free) struct table *before = table_of(reading, kind);
	cleanup(table__free) struct table *after = other->usable ? table_of(other, kind) : NULL;

	if (after)
		return table__diff(before, after,
				   (struct diff_lengths){ reading->length_ns, other->length_ns },
				   table);
	*table = take(before);
	return 0;
}

/* Before estimates replace any figure, so that the verdict does not depend on --json. */
static int judge(const struct reading *reading, const struct reading *other,
		 const struct report_args *args, struct table_check *check)
{
	cleanup(table__free) struct table *table = NULL;

	if (!args->fail_if.text)
		return 0;
	return tabulate(reading, other, args->kind, &table)
		       ?: table__check(table, &args->fail_if, can_estimate(reading, other), check);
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
	struct first_error first = {};
	scoped(reading__free) struct reading reading = { .run = run },
					     other = { .run = &args->other_run };
	cleanup(table__free) struct table *table = NULL;
	scoped(table_check__free) struct table_check check = {};
	int err = args->diff.path ? results__check_distinct(&args->run.output, args->diff.path) : 0;

	first_error__keep(&first, err ?: run__open_results(run) ?: gather(&reading, args->kind));
	err = reading.usable && diff_opts__is_given(&args->diff)
		      ? gather_other(&reading, &other, args)
		      : 0;
	first_error__keep(&first, err);
	if (err || !reading.usable)
		return first_error__restore(&first);

	run->compared = other.usable && args->diff.path ? other.run : NULL;
	first_error__keep(&first, judge(&reading, &other, args, &check));
	prefer_net(&reading, &other);
	first_error__keep(&first, tabulate(&reading, &other, args->kind, &table));
	if (table)
		first_error__keep(&first, print_table(run, args, table));
	if (table && reading.profile)
		first_error__keep(&first, net__explain(reading.profile, &run->results.out));
	if (table && !table->rows.len && run->recording && args->kind->needs_sched)
		notify("no waits were found; a recording made with --no-sched has none");
	if (other.length_ns) {
		diff__notify(run, "before");
		diff__notify(other.run, "after");
	}
	vec__for_each(&check.remarks, remark)
		notify("--fail-if: %s", *remark);
	run->status = check.met ? EXIT_CONDITION_MET : 0;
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
	if (kind->shape.by_line && capture->call_mode == CALLS_EXACT) {
		if (capture->builtins || capture->natives.len || capture->source ||
		    capture->max_overhead || value_request__judges(&filter->values))
			return fail(-EINVAL,
				    "--by line samples, and takes no option for exact calls");
		capture->call_mode = CALLS_SAMPLED;
		capture->sample_hz = DEFAULT_SAMPLE_HZ;
	}
	if (kind->of_profile)
		return run__check_profile_opts(&args->run);
	capture->extra_events |= kind->extra_events;
	capture->no_sched = !kind->needs_sched;
	capture->is_patient = true;
	if (capture->call_mode == CALLS_EXACT && !wants_calls)
		capture->call_mode = CALLS_NONE;
	return 0;
}

/* Tries -s and --fail-if on an empty table, so that a typo does not cost a capture. */
static int check_columns(const struct report_args *args, enum call_mode mode)
{
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	cleanup(profile__free) struct profile *profile = profile__new(catalog);
	const struct report_kind *kind = args->kind;
	cleanup(table__free) struct table *table = NULL;
	cleanup(table__free) struct table *diff = NULL;
	scoped(table_check__free) struct table_check check = {};
	u64 length_ns = diff_opts__is_stretch(&args->diff);
	int err;

	profile->mode = mode;
	filter__mark_profile(&args->run.filter, profile);
	table = kind->of_groups ? kind->of_groups(&(struct groups){ .gathering = &kind->gathering })
				: kind->of_profile(profile);
	err = diff_opts__is_given(&args->diff)
		      ? table__diff(table, table, (struct diff_lengths){ length_ns, 2 * length_ns },
				    &diff)
		      : 0;
	if (!err && args->sort)
		err = table__sort(diff ?: table, args->sort);
	if (!err && args->fail_if.text)
		err = table__check(diff ?: table, &args->fail_if, false, &check);
	return err;
}

static int check_options(void *opaque)
{
	struct report_args *args = opaque;
	int err = diff_opts__split(&args->diff, &args->run, &args->other_opts);

	args->kind = args->kind ?: &report_by_function;
	if (err)
		return err;
	if (args->run.filter.values.group && args->kind != &report_by_function)
		return fail(-EINVAL, "--group-by cannot be combined with --by %s",
			    args->kind->name);
	if (run_opts__is_live(&args->run))
		return fit_capture(args) ?: check_columns(args, args->run.capture.call_mode);
	/* Which columns a recording has is not known yet. */
	return check_columns(args, CALLS_SAMPLED) ? check_columns(args, CALLS_EXACT) : 0;
}

static int run_report(void *opaque, const char *command_line)
{
	struct report_args *args = opaque;
	int status = run__command(&args->run, command_line, report);

	run__free(&args->other_run);
	return status;
}

static int parse_kind(const struct option *option, const char *text, void *field)
{
	return report__find_kind(text, field);
}

static const struct option_type option_kind = { .parse = parse_kind };

static int parse_condition(const struct option *option, const char *text, void *field)
{
	return condition__parse(field, text, NAMES_ARE_COLUMNS);
}

static void release_condition(void *field)
{
	condition__free(field);
}

static const struct option_type option_condition = { parse_condition,
						     .release = release_condition };

static const char *const kind_names[] = {
	"function", "line", "task",   "thread", "process",   "syscall", "wait",
	"gil",	    "gc",   "import", "stall",	"exception", NULL,
};

static const struct option report_options[] = {
	{ OPTION("by", 0, "KIND", kind, struct report_args, kind), .choices = kind_names,
	  .help = "What a row stands for; the default is function" },
	{ OPTION("sort", 's', "COLUMN,...", text, struct report_args, sort),
	  .help = "Sort by these columns, such as total, self, calls or max" },
	{ OPTION("limit", 'n', "N", count, struct report_args, limit),
	  .help = "Only the first N rows" },
	{ OPTION("diff", 0, "FILE", diff, struct report_args, diff), .excludes = ANY_TARGET,
	  .help = "Show the change from the recording of -i to this one. FROM~TO in place of FILE is "
		  "a stretch, and is compared with that of -r, or else the one just before" },
	{ OPTION("fail-if", 0, "COND", condition, struct report_args, fail_if),
	  .help = "Exit with status 3 if a row meets this, such as 'calls > 100'" },
	{},
};

static const struct option_group groups[] = {
	{ "Table", .options = report_options },
	{ TARGET_GROUP(struct report_args, run.capture.target) },
	{ CAPTURE_GROUP(struct report_args, run.capture), .needs = ANY_TARGET },
	{ INPUT_GROUP(struct report_args, run.input) },
	{ FILTER_GROUP(struct report_args, run.filter) },
	{ VALUE_GROUP(struct report_args, run.filter), .only = "if within group-by" },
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
	{ "sudo pybpftrace report -F checkout --group-by order.tenant.name -p 4120",
	  "Whose calls are slow" },
	{ "pybpftrace report -i before.data --diff after.data", "What a change did" },
	{ "pybpftrace report -i night.data -r 14:06~14:07 --diff 14:07:00~14:07:05",
	  "What a spike had that the minute before did not" },
	{ "sudo pybpftrace report -F execute --fail-if 'calls > 100' -- pytest",
	  "Fail a build that makes too many queries" },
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
	.prepare = check_options,
	.run = run_report,
};
