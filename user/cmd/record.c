// SPDX-License-Identifier: MIT
#include "cmd/command.h"
#include "cmd/flight/flight.h"
#include "cmd/run.h"

struct record_args {
	struct run_opts run;
	struct flight_opts flight;
	struct filter captured; /* with --last; what is recorded goes by that of the options */
};

static int record(struct run *run)
{
	/* A reader pairs for itself; only a filter needs it done now. */
	run->unpaired = filter__is_empty(&run->filter);
	return run__start(run, NULL) ?: run__drain(run);
}

/* Its memory stays flat for ever. */
static int record_last(struct run *run)
{
	const struct record_args *args = container_of(run->opts, struct record_args, run);
	struct sink *flight;
	int result = flight__new(&args->flight, run->catalog, &flight);

	if (result)
		return result;
	run->opts->capture.filter = &args->captured;
	result = run__start(run, flight);
	while (!result && (result = run__step(run)) > 0) {
		result = flight__tend(flight, run->capture);
		if (catalog__size(run->catalog) > GENERATION_SIZE) {
			run__keep(run);
			flight__keep(flight);
			catalog__rotate(run->catalog);
		}
	}
	return result;
}

static int run_record(void *opaque, const char *command_line)
{
	struct record_args *args = opaque;

	if (!args->flight.last_ns) {
		args->run.record = args->flight.path ?: DEFAULT_RECORDING;
		return run__command(&args->run, command_line, record);
	}
	args->captured = args->run.filter;
	if (flight_opts__fit(&args->flight, &args->run.capture, &args->captured))
		return command__misuse("record");
	return run__command(&args->run, command_line, record_last);
}

static const struct option record_options[] = {
	{ OPTION("output", 'o', "FILE", new_recording, struct record_args, flight.path),
	  .help = "The file to write; the default is " DEFAULT_RECORDING
		  ". An earlier one is kept as FILE.old. With --last, a directory for the files, or a "
		  "file to name them after" },
	{},
};

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct record_args, run.capture.target), .required = ANY_TARGET },
	{ CAPTURE_GROUP(struct record_args, run.capture) },
	{ FILTER_GROUP(struct record_args, run.filter) },
	{ VALUE_GROUP(struct record_args, run.filter), .except = "group-by" },
	{ LIBRARY_GROUP(struct record_args, run.filter), .only = "own" },
	{ FLIGHT_GROUP(struct record_args, flight), .except = "output", .excludes = "time-range" },
	{ "Output", .options = record_options },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace record -- python3 script.py", "Record every call of a script" },
	{ "sudo pybpftrace record -p 4120 --sample -d 5m -o api.data",
	  "Sample a server for five minutes" },
	{ "sudo pybpftrace record -p 4120 --sample --idle --last 1m --trigger 'checkout>500ms'",
	  "Stay on, and write the last minute whenever a call is slow" },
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
	.args_size = sizeof(struct record_args),
	.run = run_record,
};
