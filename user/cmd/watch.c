// SPDX-License-Identifier: MIT
#include "view/watch.h"

#include "base/error.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/run.h"

#define DEFAULT_SLOW_NS (10 * NS_PER_MS)

struct watch_args {
	struct run_opts run;
	struct watch_opts watch;
	struct watch_view *view;
};

static int on_call(void *context, const struct timed_call *call)
{
	struct run *run = context;

	run->summary->has_results = true;
	return watch_view__add(container_of(run->opts, struct watch_args, run)->view, call);
}

static int watch(struct run *run)
{
	struct watch_args *args = container_of(run->opts, struct watch_args, run);
	cleanup(watch_view__free) struct watch_view *view =
		watch_view__new(run->catalog, &run->results.out);
	int err = run__open_results(run);
	s64 calls;

	if (err)
		return err;
	args->watch.on_call = on_call;
	args->watch.context = run;
	args->view = view;
	run__begin_printing(run);
	err = run__start(run, NULL) ?: run__drain(run);
	if (err)
		return err;
	calls = watch_view__finish(view);
	if (calls < 0)
		return (int)calls;
	run->summary->aggregated += calls;
	return 0;
}

static int run_watch(void *data, const char *command_line)
{
	struct watch_args *args = data;

	args->watch.slow_ns = args->watch.slow_ns ?: DEFAULT_SLOW_NS;
	args->run.capture.watch = &args->watch;
	args->run.capture.call_mode = CALLS_NONE;
	args->run.capture.no_sched = true;
	return run__command(&args->run, command_line, watch);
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
	{ OPTION("args", 0, NULL, flag, struct watch_args, watch.arguments),
	  .help = "Show the arguments of those calls: None, booleans, numbers, short strings, and"
		  " the type of anything else" },
	{ OPTION("exact", 0, NULL, flag, struct watch_args, watch.exact),
	  .help = "Probe every call, also where a watchpoint would do" },
	{},
};

static const struct option_group groups[] = {
	{ "Calls", options, .required = "filter" },
	{ TARGET_GROUP(struct watch_args, run.capture.target), .required = ANY_TARGET },
	{ CAPTURE_GROUP(struct watch_args, run.capture), .only = "duration buffer-size link" },
	{ DISPLAY_GROUP(struct watch_args, run.display), .only = "color" },
	{ OUTPUT_GROUP(struct watch_args, run.output), .except = "no-pager" },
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
	.usage = "-F PAT [OPTIONS] TARGET",
	.summary = "Time a few functions, and explain their slow calls",
	.description =
		"Times every call of up to four functions with hardware watchpoints, so that "
		"no other call costs anything. Prints the stack of each slow call and where "
		"its time went, and at the end a histogram and percentiles.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct watch_args),
	.run = run_watch,
};
