// SPDX-License-Identifier: MIT
#include "export/export.h"

#include "base/error.h"
#include "cmd/command.h"
#include "cmd/run.h"

struct export_args {
	struct run_opts run;
	const struct export_format *format;
};

static int export(struct run *run)
{
	const struct export_format *format =
		container_of(run->opts, struct export_args, run)->format;

	if (format->binary && isatty(fileno(run->results.out.file))) {
		error__set("will not write %s, a binary format, to a terminal", format->name);
		error__remedy("name a file with -o");
		return -EINVAL;
	}
	run->opts->output.no_pager = true;
	run->shows_totals = run->exports = format->write;
	run__begin_printing(run);
	return run__start(run, export_format__open(format, run->catalog, run->results.out.file))
		       ?: run__drain(run);
}

static int choose_format(void *opaque)
{
	struct export_args *args = opaque;

	args->format = args->format ?: export_format__for_path(args->run.output.path);
	if (!args->format)
		return fail(-EINVAL,
			    "export needs --format, or -o with a suffix that tells the format");
	return 0;
}

static int parse_format(const struct option *option, const char *text, void *field)
{
	int index = option__choose(option, text);

	if (index >= 0)
		*(const struct export_format **)field = &export_formats[index];
	return MIN(index, 0);
}

static const struct option_type option_format = { .parse = parse_format };

static const struct option export_options[] = {
	{ OPTION("format", 'f', "FORMAT", format, struct export_args, format),
	  .choices = &export_formats[0].name, .choice_stride = sizeof(*export_formats),
	  .help = "The format, unless the suffix of -o tells it" },
	{ OPTION("output", 'o', "FILE", path, struct export_args, run.output.path),
	  .help = "Write to this file instead of stdout" },
	{},
};

static const struct option_group groups[] = {
	{ INPUT_GROUP(struct export_args, run.input) },
	{ FILTER_GROUP(struct export_args, run.filter) },
	{ GROUP(NULL, process_options, struct export_args, run) },
	{ LIBRARY_GROUP(struct export_args, run.filter) },
	{ TIMES_GROUP(struct export_args, run.measured) },
	{ "Output", .options = export_options },
	{},
};

static const struct example examples[] = {
	{ "pybpftrace export --format perfetto -o run.pftrace", "A timeline for the Perfetto UI" },
	{ "pybpftrace export -o flames.svg", "An interactive flame graph" },
	{},
};

const struct command export_command = {
	.name = "export",
	.usage = "[OPTIONS] [FILE]",
	.summary = "Convert a recording for another viewer",
	.description = "Writes a recording in the format of another tool, to stdout or to -o.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct export_args),
	.prepare = choose_format,
	.print = export,
};
