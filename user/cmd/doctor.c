// SPDX-License-Identifier: MIT
#include "cmd/command.h"
#include "cmd/doctor_plan.h"
#include "cmd/doctor_system.h"
#include "cmd/results.h"

struct doctor_args {
	const char *elf;
	struct capture_opts capture;
	struct output_opts output;
};

static int examine(const struct doctor_args *args, struct output *out)
{
	if (!args->elf)
		return doctor__print_system(out);
	return doctor__print_plan(args->elf, args->capture.source, out);
}

static int run_doctor(void *opaque, const char *command_line)
{
	const struct doctor_args *args = opaque;
	struct results results = {};

	if ((args->elf && results__check_distinct(&args->output, args->elf)) ||
	    results__open(&results, &args->output, NULL) ||
	    results__finish(&results, true, examine(args, &results.out)))
		return command__failure();
	return EXIT_SUCCESS;
}

static const struct option doctor_options[] = {
	{ OPTION("elf", 0, "ELF", path, struct doctor_args, elf), .operand = true,
	  .help = "An interpreter or a libpython, to print its probe plan" },
	{},
};

static const struct option_group groups[] = {
	{ "Arguments", .options = doctor_options },
	{ CAPTURE_GROUP(struct doctor_args, capture), .only = "source", .needs = "elf" },
	{ OUTPUT_GROUP(struct doctor_args, output), .only = "output json" },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace doctor", "See what this kernel and these privileges allow" },
	{ "pybpftrace doctor /usr/bin/python3",
	  "See where the probes would go in this interpreter" },
	{},
};

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[OPTIONS] [ELF]",
	.summary = "Say what can be traced here, and how",
	.description =
		"Tries what tracing needs of the kernel and of your privileges, and gives the remedy for what is missing. "
		"For an interpreter, prints its version and its probe plan: the method, each "
		"probe site, and why the other methods are not used. It only reads the file.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct doctor_args),
	.run = run_doctor,
};
