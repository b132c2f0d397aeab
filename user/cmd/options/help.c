// SPDX-License-Identifier: MIT
#include "cmd/options/help.h"

#include "base/error.h"
#include "base/strbuf.h"

#define PAGE_WIDTH  80
#define HELP_COLUMN 28

static const struct example first_steps[] = {
	{ "sudo pybpftrace -- python3 script.py", "Print a script's call tree" },
	{ "sudo pybpftrace report -p 4120 -d 10s", "Find where a running process spends its time" },
	{ "sudo pybpftrace record -p 4120", "Record now, look later" },
	{},
};

/* The cursor is already at `indent`. */
static void print_wrapped(FILE *out, const char *text, int indent)
{
	int column = indent;

	while (*text) {
		int len = (int)strcspn(text, " ");

		if (column > indent && column + 1 + len > PAGE_WIDTH)
			column = fprintf(out, "\n%*s", indent, "") - 1;
		column += fprintf(out, "%s%.*s", column > indent ? " " : "", len, text);
		text += len + strspn(text + len, " ");
	}
	fputc('\n', out);
}

static int print_spelling(FILE *out, const struct option *option)
{
	int width;

	if (option->operand)
		return fprintf(out, "  %s", option->value);
	if (option->letter)
		width = fprintf(out, "  -%c, --%s", option->letter, option->name);
	else
		width = fprintf(out, "      --%s", option->name);
	if (option->value)
		width += fprintf(out, option->implied ? "[=%s]" : " %s", option->value);
	return width;
}

static void print_option(FILE *out, const struct option *option)
{
	scoped(strbuf__free) struct strbuf help = {};
	int width = print_spelling(out, option);

	if (width + 2 > HELP_COLUMN)
		fprintf(out, "\n%*s", HELP_COLUMN, "");
	else
		fprintf(out, "%*s", HELP_COLUMN - width, "");
	strbuf__puts(&help, option->help);
	for (size_t i = 0; option__choice(option, i); i++)
		strbuf__printf(&help, "%s%s", i ? ", " : ". Choices: ", option__choice(option, i));
	if (option->type->repeatable)
		strbuf__puts(&help, ". Repeatable");
	print_wrapped(out, strbuf__str(&help), HELP_COLUMN);
}

static void print_examples(FILE *out, const struct example *examples)
{
	fputs("\nExamples:\n", out);
	for (const struct example *example = examples; example->line; example++)
		fprintf(out, "  # %s\n  %s\n", example->purpose, example->line);
}

void help__command(const struct command *command, FILE *out)
{
	const struct option_group *group = NULL;

	fprintf(out, "Usage: pybpftrace %s %s\n\n", command->name, command->usage);
	print_wrapped(out, command->description, 0);
	for (struct option_cursor at = { .group = command->groups }; option_cursor__next(&at);) {
		if (at.group != group && at.group->title)
			fprintf(out, "\n%s:\n", at.group->title);
		group = at.group;
		print_option(out, at.option);
	}
	print_examples(out, command->examples);
}

void help__overview(FILE *out)
{
	fputs("Usage: pybpftrace [COMMAND] [OPTIONS] [TARGET]\n\n"
	      "Traces Python programs from the outside, with eBPF.\n\n"
	      "Commands:\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
	fputc('\n', out);
	print_wrapped(
		out,
		"The command defaults to trace. TARGET is -p PID, -a, --cgroup PATH, or -- and "
		"a command to launch. 'pybpftrace COMMAND --help' lists a command's options, "
		"and 'pybpftrace --version' prints the version.",
		0);
	print_examples(out, first_steps);
}

struct help_args {
	const char *topic;
};

static int run_help(void *opaque, const char *command_line)
{
	const struct help_args *args = opaque;
	const struct command *command = args->topic ? command__find(args->topic) : NULL;

	if (args->topic && !command) {
		error__set("there is no command '%s'", args->topic);
		return command__misuse(NULL);
	}
	if (command)
		help__command(command, stdout);
	else
		help__overview(stdout);
	return EXIT_SUCCESS;
}

static const struct option help_options[] = {
	{ OPTION("topic", 0, "COMMAND", text, struct help_args, topic), .operand = true,
	  .help = "The command to describe" },
	{},
};

static const struct option_group groups[] = {
	{ "Arguments", .options = help_options },
	{},
};

static const struct example examples[] = {
	{ "pybpftrace help record", "List the options of record" },
	{},
};

const struct command help_command = {
	.name = "help",
	.usage = "[COMMAND]",
	.summary = "Describe a command",
	.description = "Describes a command and its options, or lists the commands.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct help_args),
	.run = run_help,
};
