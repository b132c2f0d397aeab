// SPDX-License-Identifier: MIT
#include "cmd/command.h"
#include "cmd/run.h"
#include "cmd/trace.h"

static const struct option_group groups[] = {
	{ INPUT_GROUP(struct run_opts, input) },
	{ FILTER_GROUP(struct run_opts, filter) },
	{ .options = process_options },
	{ LIBRARY_GROUP(struct run_opts, filter) },
	{ DISPLAY_GROUP(struct run_opts, display) },
	{ OUTPUT_GROUP(struct run_opts, output) },
	{},
};

static const struct example examples[] = {
	{ "pybpftrace replay -t 5ms", "Only the calls that took 5 ms or more" },
	{ "pybpftrace replay -i night.data -r 90s~91s", "One second of a long recording" },
	{},
};

const struct command replay_command = {
	.name = "replay",
	.usage = "[OPTIONS] [FILE]",
	.summary = "Print a recording's call tree",
	.description = "Prints a recording as trace would have printed it. It needs no privileges.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct run_opts),
	.run = trace__run,
};
