// SPDX-License-Identifier: MIT
#include "view/graph.h"

#include "cmd/command.h"
#include "cmd/first_error.h"
#include "cmd/run.h"

static int print_graph(struct run *run)
{
	scoped(first_error__free) struct first_error first = {};
	cleanup(profile__free) struct profile *profile = NULL;
	struct filter rest = run->opts->filter;
	int err = run__open_results(run);

	if (err)
		return err;
	run->filter = filter__keeping_callers(&rest);
	first_error__keep(&first, run__gather_profile(run, &profile));
	if (profile) {
		/* These have been applied, call by call. */
		rest.min_duration_ns = rest.tids.len = 0;
		run__begin_printing(run);
		first_error__keep(&first, graph__print(profile, &rest, &run->results.out));
	}
	return first_error__restore(&first);
}

static int run_graph(void *args, const char *command_line)
{
	if (run__check_profile_opts(args))
		return command__misuse("graph");
	return run__command(args, command_line, print_graph);
}

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct run_opts, capture.target) },
	{ CAPTURE_GROUP(struct run_opts, capture), .except = "events no-calls",
	  .needs = ANY_TARGET },
	{ INPUT_GROUP(struct run_opts, input) },
	{ FILTER_GROUP(struct run_opts, filter) },
	{ DISPLAY_GROUP(struct run_opts, display), .only = "srcline color" },
	{ OUTPUT_GROUP(struct run_opts, output) },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace graph -p 4120 -d 10s -D 6", "The top of a running process's call tree" },
	{ "pybpftrace graph -F execute",
	  "Who called execute in the recording, and what it called" },
	{},
};

const struct command graph_command = {
	.name = "graph",
	.usage = "[OPTIONS] [TARGET | FILE]",
	.summary = "Print the merged call tree",
	.description =
		"Prints each process's calls merged into one tree, with counts and times. With "
		"a target they are summed in the kernel; without, a recording is read. With -F "
		"it prints callers first, then callees.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct run_opts),
	.run = run_graph,
};
