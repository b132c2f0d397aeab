// SPDX-License-Identifier: MIT
#include "view/watch.h"

#include "base/units.h"
#include "cmd/command.h"
#include "cmd/run.h"

#define DEFAULT_SLOW_NS	 (10 * NS_PER_MS)
#define DEFAULT_OVERHEAD 10 /* percent */

struct watch_args {
	struct run_opts run;
	struct watch_opts watch;
	struct filter shown;
	bool arguments;
};

static int watch(struct run *run)
{
	struct watch_args *args = container_of(run->opts, struct watch_args, run);

	/* A capture has chosen its calls already. */
	if (run->recording)
		args->shown =
			(struct filter){ run->filter.only, .min_duration_ns = args->watch.slow_ns };
	args->shown.values = run->filter.values;
	args->watch.slow_ns = args->watch.slow_ns ?: DEFAULT_SLOW_NS;
	run->unpaired = true;
	run__begin_printing(run);
	return run__start(run, watch_view__new(run->catalog, &args->shown, &run->results.out))
		       ?: run__drain(run);
}

static int fit_capture(void *data)
{
	struct watch_args *args = data;
	struct value_request *values = &args->run.filter.values;

	if (args->arguments)
		value_request__add_arguments(values);
	args->watch.exact |= args->run.capture.patch || value_request__reads_results(values);
	args->run.capture.watch = &args->watch;
	args->run.capture.call_mode = CALLS_NONE;
	args->run.capture.no_sched = true;
	args->run.capture.max_overhead = args->run.capture.max_overhead ?: DEFAULT_OVERHEAD;
	return 0;
}

/* 0 asks for every call, and must not read as no answer. */
static int parse_slow(const struct option *option, const char *text, void *field)
{
	u64 *ns = field;
	int err = units__parse_time(text, ns);

	*ns = MAX(*ns, 1);
	return err;
}

static const struct option_type option_slow = { parse_slow, .goes_on = units__is_time_unit };

static const struct option options[] = {
	{ OPTION("filter", 'F', "PAT", words, struct watch_args, run.filter.only),
	  .help = "The functions to time; PAT is a glob on a name or on any dotted suffix of it" },
	{ OPTION("time-filter", 't', "TIME", slow, struct watch_args, watch.slow_ns),
	  .help = "Explain each call that takes at least this long; the default is 10ms" },
	{ OPTION("args", 0, NULL, flag, struct watch_args, arguments), .needs = ANY_TARGET,
	  .help = "Show the arguments of those calls, as they began: None, booleans, numbers, short strings, and"
		  " the type of anything else" },
	{ OPTION("exact", 0, NULL, flag, struct watch_args, watch.exact), .needs = ANY_TARGET,
	  .help = "Probe every call, also where a watchpoint would do" },
	{},
};

static const struct option_group groups[] = {
	{ "Calls", options, .required = "filter input" },
	{ VALUE_GROUP(struct watch_args, run.filter), .except = "within" },
	{ TARGET_GROUP(struct watch_args, run.capture.target), .required = ANY_TARGET " input" },
	{ CAPTURE_GROUP(struct watch_args, run.capture),
	  .only = "duration patch max-overhead buffer-size link", .needs = ANY_TARGET },
	{ RECORDING_GROUP(struct watch_args, run) },
	{ LIBRARY_GROUP(struct watch_args, run.filter), .only = "own" },
	{ DISPLAY_GROUP(struct watch_args, run.display), .only = "wall-clock color" },
	{ OUTPUT_GROUP(struct watch_args, run.output) },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace watch -F handle_request -t 30ms --args -p 4120",
	  "Why some requests are slow, in all workers of a server" },
	{ "sudo pybpftrace watch -F 'Cache.get' -t 1s -d 10s -p 4120",
	  "The percentiles of one method over ten seconds" },
	{},
};

const struct command watch_command = {
	.name = "watch",
	.usage = "[OPTIONS] (-F PAT TARGET | FILE)",
	.summary = "Time a few functions, and explain their slow calls",
	.description =
		"Times every call of a few functions with hardware watchpoints, so that "
		"no other call costs anything. Prints the stack of each slow call and where "
		"its time went, and at the end and at each SIGUSR2 a histogram and percentiles.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct watch_args),
	.prepare = fit_capture,
	.print = watch,
};
