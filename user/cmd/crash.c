// SPDX-License-Identifier: MIT
#include "view/crash.h"

#include "base/error.h"
#include "cmd/command.h"
#include "cmd/run.h"
#include "view/crash_threads.h"

struct crash_args {
	struct run_opts run;
	bool exact;
};

static int await_crashes(struct run *run)
{
	const struct crash_args *args = container_of(run->opts, struct crash_args, run);
	struct sink *report;
	int err;

	run->opts->capture.call_mode = args->exact ? CALLS_EXACT : CALLS_NONE;
	run->opts->capture.no_sched = true;
	run->unpaired = true;
	run->shows_crashes = true;
	run__begin_printing(run);
	report = crash_report__new(run->catalog, &run->results.out, NULL);
	if (run->opts->capture.all_threads)
		report = crash_threads__new(run->catalog, &run->results.out, report);
	err = run__start(run, report) ?: run__drain(run);
	if (!err && !run->summary->counts[EVENT_CRASH])
		notify("no Python process crashed");
	return err;
}

static const struct option options[] = {
	{ OPTION("exact", 0, NULL, flag, struct crash_args, exact),
	  .help = "Also show the last calls, at the cost of probing every call" },
	{ OPTION("all-threads", 0, NULL, flag, struct crash_args, run.capture.all_threads),
	  .help = "Also show the stack of every other thread of the process" },
	{},
};

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct crash_args, run.capture.target), .required = ANY_TARGET },
	{ CAPTURE_GROUP(struct crash_args, run.capture), .only = "duration buffer-size link" },
	{ .options = options },
	{ DISPLAY_GROUP(struct crash_args, run.display), .only = "color" },
	{ OUTPUT_GROUP(struct crash_args, run.output), .except = "no-pager" },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace crash -- python3 script.py", "Find out where a script crashes" },
	{ "sudo pybpftrace crash -p 4120 -o crashes.txt",
	  "Wait for any worker of a running server to crash" },
	{},
};

const struct command crash_command = {
	.name = "crash",
	.usage = "[OPTIONS] TARGET",
	.summary = "Wait for a crash, and print its Python and native stack",
	.description = "Waits without probing any call. When a Python process dies of SIGSEGV, "
		       "SIGBUS, SIGILL, SIGFPE or SIGABRT, or is killed for lack of memory, prints "
		       "the signal, the address and one stack of Python and native frames.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct crash_args),
	.print = await_crashes,
};
