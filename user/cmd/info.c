// SPDX-License-Identifier: MIT
#include "view/info.h"

#include "base/error.h"
#include "cmd/command.h"
#include "cmd/run.h"

static int describe(struct run *run)
{
	struct first_error first = {};

	run->own_summary = true;
	first_error__keep(&first, run__start(run, NULL) ?: run__drain(run));
	if (run->summary->ended) {
		run__begin_printing(run);
		first_error__keep(&first, info__print(run->summary, &run->results.out));
	}
	return first_error__restore(&first);
}

static const struct option_group groups[] = {
	{ INPUT_GROUP(struct run_opts, input) },
	{ DISPLAY_GROUP(struct run_opts, display), .only = "color" },
	{ OUTPUT_GROUP(struct run_opts, output) },
	{},
};

static const struct example examples[] = {
	{ "pybpftrace info -i night.data", "See what a recording holds, and whether it is whole" },
	{},
};

const struct command info_command = {
	.name = "info",
	.usage = "[OPTIONS] [FILE]",
	.summary = "Describe a recording",
	.description =
		"Prints a recording's command, host, duration and process tree, and what was "
		"lost or not traced. It reads and checks the whole file.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct run_opts),
	.print = describe,
};
