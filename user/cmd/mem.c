// SPDX-License-Identifier: MIT
#include "cmd/command.h"
#include "cmd/run.h"
#include "export/flamegraph.h"
#include "view/memory.h"

struct mem_args {
	struct run_opts run;
	struct output_opts flamegraph;
	u32 limit;
	struct ledger ledger;
};

static int draw(struct run *run, const struct ledger *ledger, FILE *picture)
{
	cleanup(profile__free) struct profile *profile =
		ledger__profile(ledger, run->catalog, false);

	return flamegraph__write(profile, FLAME_BYTES,
				 ledger->of_growth ? "Growth" : "Memory at the peak", picture);
}

static int measure(struct run *run)
{
	struct mem_args *args = container_of(run->opts, struct mem_args, run);
	struct ledger *ledger = &args->ledger;
	struct results picture = {};
	int err = args->flamegraph.path ? results__open(&picture, &args->flamegraph, NULL) : 0;

	if (err)
		return err;
	args->run.capture.extra_events = EXTRA_MEMORY | (ledger->of_growth ? EXTRA_GROWTH : 0);
	args->run.capture.call_mode = CALLS_NONE;
	args->run.capture.no_sched = true;
	run__begin_printing(run);
	run->unpaired = true;
	err = run__start(run,
			 memory_view__new(run->catalog, ledger, args->limit, &run->results.out))
		      ?: run__drain(run);
	if (!err && picture.out.file)
		err = draw(run, ledger, picture.out.file);
	return results__finish(&picture, ledger->peak_bytes || ledger->growth.len, err);
}

static const struct option options[] = {
	{ OPTION("growth", 0, NULL, flag, struct mem_args, ledger.of_growth),
	  .help = "Not the peak, but what was allocated during the trace and is still held at its "
		  "end; for Python objects, with their types and what keeps them" },
	{ OPTION("limit", 'n', "N", count, struct mem_args, limit),
	  .help = "Only the N biggest stacks; in text the default is 20" },
	{ OPTION("flamegraph", 0, "FILE", path, struct mem_args, flamegraph.path),
	  .help = "Also write a flame graph, as SVG" },
	{},
};

static const struct option_group groups[] = {
	{ "Report", .options = options },
	{ TARGET_GROUP(struct mem_args, run.capture.target), .required = ANY_TARGET " input" },
	{ CAPTURE_GROUP(struct mem_args, run.capture), .only = "duration buffer-size link",
	  .needs = ANY_TARGET },
	{ RECORDING_GROUP(struct mem_args, run) },
	{ LIBRARY_GROUP(struct mem_args, run.filter), .only = "own" },
	{ DISPLAY_GROUP(struct mem_args, run.display), .only = "color" },
	{ OUTPUT_GROUP(struct mem_args, run.output) },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace mem -- python3 job.py", "What holds a job's memory at its peak" },
	{ "sudo pybpftrace mem --growth -p 4120 -d 1m",
	  "What a server and its workers leak, and where it is kept" },
	{},
};

const struct command mem_command = {
	.name = "mem",
	.usage = "[OPTIONS] (TARGET | FILE)",
	.summary = "Show which call stacks hold the memory at its peak, or leak it",
	.description =
		"Counts pages by the kernel's own events, and estimates which Python stack "
		"allocated what is in them, under any allocator. Prints what was held "
		"when the sum over all targets was highest: at the end, and at each SIGUSR2.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct mem_args),
	.print = measure,
};
