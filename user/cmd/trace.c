// SPDX-License-Identifier: MIT
/* trace and replay, which differ only in their source. */
#include "cmd/command.h"
#include "cmd/run.h"
#include "view/jsonl.h"
#include "view/tree.h"

static struct sink *new_view(struct run *run)
{
	const struct run_opts *opts = run->opts;
	struct tree_opts tree = { opts->filter.libcalls, .focused = opts->filter.only.len };

	if (opts->output.json)
		return jsonl__new(run->catalog, &run->results.out);
	/* The tree folds by itself, since it still shows all of a crash's stack. */
	run->filter.libcalls = LIBCALLS_FOLD;
	return tree__new(run->catalog, &tree, &run->results.out);
}

static int print_events(struct run *run)
{
	run->shows_crashes = true;
	run__begin_printing(run);
	return run__start(run, new_view(run)) ?: run__drain(run);
}

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct run_opts, capture.target), .required = ANY_TARGET },
	{ CAPTURE_GROUP(struct run_opts, capture) },
	{ FILTER_GROUP(struct run_opts, filter) },
	{ VALUE_GROUP(struct run_opts, filter), .except = "group-by" },
	{ LIBRARY_GROUP(struct run_opts, filter) },
	{ DISPLAY_GROUP(struct run_opts, display) },
	{ OUTPUT_GROUP(struct run_opts, output), .except = "no-pager" },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace -- python3 script.py", "Trace a script from its first call" },
	{ "sudo pybpftrace -p 4120 -d 2s -F handle_request -t 1ms",
	  "Two seconds of the slow calls under one function of a running process" },
	{ "sudo pybpftrace -p 4120 -F find_user -A find_user --if 'retval is None'",
	  "For which input a function returns None" },
	{ "sudo pybpftrace -a --no-calls -e exception --json",
	  "Every exception on the machine, with its stack" },
	{},
};

const struct command trace_command = {
	.name = "trace",
	.usage = "[OPTIONS] TARGET",
	.summary = "Print the call tree live",
	.description = "Prints every Python call of the target as it happens, with its duration, "
		       "among context switches, forks and exits. Ctrl-C ends it.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct run_opts),
	.print = print_events,
};

static const struct option_group replay_groups[] = {
	{ INPUT_GROUP(struct run_opts, input) },
	{ FILTER_GROUP(struct run_opts, filter) },
	{ .options = process_options },
	{ LIBRARY_GROUP(struct run_opts, filter) },
	{ DISPLAY_GROUP(struct run_opts, display) },
	{ OUTPUT_GROUP(struct run_opts, output) },
	{},
};

static const struct example replay_examples[] = {
	{ "pybpftrace replay -t 5ms", "Only the calls that took 5 ms or more" },
	{ "pybpftrace replay -i night.data -r 90s~91s", "One second of a long recording" },
	{},
};

const struct command replay_command = {
	.name = "replay",
	.usage = "[OPTIONS] [FILE]",
	.summary = "Print a recording's call tree",
	.description = "Prints a recording as trace would have printed it. It needs no privileges.",
	.groups = replay_groups,
	.examples = replay_examples,
	.args_size = sizeof(struct run_opts),
	.print = print_events,
};
