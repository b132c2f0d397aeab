// SPDX-License-Identifier: MIT
#include "view/graph.h"

#include "base/error.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/run.h"
#include "model/estimate.h"

struct graph_args {
	struct run_opts run;
	struct graph_opts graph;
};

static int print_graph(struct run *run)
{
	const struct graph_opts *opts = &container_of(run->opts, struct graph_args, run)->graph;
	struct first_error first = {};
	cleanup(profile__free) struct profile *profile = NULL;
	struct filter rest = run->opts->filter;

	run->filter = filter__keeping_callers(&rest);
	first_error__keep(&first, run__gather_profile(run, &(struct builder_opts){}, &profile));
	if (profile) {
		/* These have been applied, call by call. */
		rest.min_duration_ns = rest.tids.len = 0;
		if (!run->results.out.json)
			profile__prefer_net(profile);
		run__begin_printing(run);
		first_error__keep(&first, graph__print(profile, &rest, opts, &run->results.out));
	}
	return first_error__restore(&first);
}

static int check_options(void *args)
{
	return run__check_profile_opts(args);
}

static int parse_min_percent(const struct option *option, const char *text, void *field)
{
	struct graph_opts *opts = container_of(field, struct graph_opts, min_percent);
	int err = units__parse_percent(text, field);

	opts->has_min_percent = true;
	return err ?: opts->min_percent > 100 ? fail(-EINVAL, "'%s' is more than 100%%", text) : 0;
}

static const struct option_type option_min_percent = { .parse = parse_min_percent };

static const struct option graph_options[] = {
	{ OPTION("min-percent", 0, "PCT", min_percent, struct graph_args, graph.min_percent),
	  .help = "Leave out the nodes with less than this share of their tree's work, and say how "
		  "much that was; by default, text leaves out enough to fit a few screens" },
	{ OPTION("merge", 0, NULL, flag, struct graph_args, graph.merge),
	  .help = "Print one tree for all processes" },
	{},
};

static const struct option_group groups[] = {
	{ "Tree", .options = graph_options },
	{ TARGET_GROUP(struct graph_args, run.capture.target) },
	{ CAPTURE_GROUP(struct graph_args, run.capture), .except = "events no-calls",
	  .needs = ANY_TARGET },
	{ INPUT_GROUP(struct graph_args, run.input) },
	{ FILTER_GROUP(struct graph_args, run.filter) },
	{ LIBRARY_GROUP(struct graph_args, run.filter) },
	{ TIMES_GROUP(struct graph_args, run.measured) },
	{ DISPLAY_GROUP(struct graph_args, run.display), .only = "srcline color" },
	{ OUTPUT_GROUP(struct graph_args, run.output) },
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
	.args_size = sizeof(struct graph_args),
	.prepare = check_options,
	.print = print_graph,
};
