// SPDX-License-Identifier: MIT
#include "cmd/command.h"
#include "cmd/run.h"

static int record(struct run *run)
{
	/* A reader pairs for itself; only a filter needs it done now. */
	run->unpaired = filter__is_empty(&run->filter);
	return run__start(run, NULL) ?: run__drain(run);
}

static int run_record(void *args, const char *command_line)
{
	struct run_opts *opts = args;

	opts->record = opts->record ?: DEFAULT_RECORDING;
	return run__command(opts, command_line, record);
}

static const struct option record_options[] = {
	{ OPTION("output", 'o', "FILE", new_recording, struct run_opts, record),
	  .help = "The file to write; the default is " DEFAULT_RECORDING
		  ". An earlier one is kept as FILE.old" },
	{},
};

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct run_opts, capture.target), .required = ANY_TARGET },
	{ CAPTURE_GROUP(struct run_opts, capture) },
	{ FILTER_GROUP(struct run_opts, filter) },
	{ LIBRARY_GROUP(struct run_opts, filter), .only = "own" },
	{ "Output", .options = record_options },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace record -- python3 script.py", "Record every call of a script" },
	{ "sudo pybpftrace record -p 4120 --sample -d 5m -o api.data",
	  "Sample a server for five minutes" },
	{},
};

const struct command record_command = {
	.name = "record",
	.usage = "[OPTIONS] TARGET",
	.summary = "Write a recording",
	.description =
		"Writes the target's events to one self-contained file, which replay, report, "
		"graph, tui, export and info read on any machine, without privileges.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct run_opts),
	.run = run_record,
};
