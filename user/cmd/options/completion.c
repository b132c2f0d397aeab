// SPDX-License-Identifier: MIT
/* Shell completion, written from the same tables that the parser reads. */
#include "cmd/command.h"

struct completion_args {
	u32 shell;
};

static void print_choices(const struct option *option)
{
	for (size_t i = 0; option__choice(option, i); i++)
		printf("%s%s", i ? " " : "", option__choice(option, i));
}

static void print_bash_reply(const struct option *option)
{
	static const char *const replies[] = {
		[HINT_NONE] = ":",
		[HINT_FILE] = "compopt -o filenames 2>/dev/null; _pybpftrace_offer -f",
		[HINT_PID] = "_pybpftrace_offer -W \"$(cd /proc && echo [0-9]*)\"",
		[HINT_USER] = "_pybpftrace_offer -u",
		[HINT_COMMAND] = "compopt -o default 2>/dev/null; _pybpftrace_offer -c",
	};

	if (option->choices) {
		fputs("_pybpftrace_offer -W '", stdout);
		print_choices(option);
		putchar('\'');
	} else {
		fputs(replies[option->type->hint], stdout);
	}
}

static void print_bash_command(const struct command *command)
{
	const struct option *operand = NULL;

	printf("\t%s)\n\t\tcase $previous in\n", command->name);
	for (struct option_cursor at = { .group = command->groups }; option_cursor__next(&at);) {
		if (at.option->operand || (at.option->recognises && !operand))
			operand = at.option;
		if (at.option->operand || !at.option->value || at.option->implied)
			continue;
		printf("\t\t--%s", at.option->name);
		if (at.option->letter)
			printf(" | -%c", at.option->letter);
		fputs(") ", stdout);
		print_bash_reply(at.option);
		puts("; return ;;");
	}
	fputs("\t\tesac\n\t\toptions='--help", stdout);
	for (struct option_cursor at = { .group = command->groups }; option_cursor__next(&at);)
		if (!at.option->operand)
			printf(" --%s", at.option->name);
	puts("'");
	if (operand) {
		fputs("\t\t[[ $current == -* ]] || { ", stdout);
		print_bash_reply(operand);
		puts("; return; }");
	}
	puts("\t\t;;");
}

static void print_bash(void)
{
	puts("_pybpftrace_offer()\n{\n"
	     "\tmapfile -t COMPREPLY < <(compgen \"$@\" -- \"$current\")\n"
	     "}\n\n"
	     "_pybpftrace()\n{\n"
	     "\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
	     "\tlocal command=${COMP_WORDS[1]} options");
	fputs("\tlocal commands='", stdout);
	for (const struct command *const *command = commands; *command; command++)
		printf("%s%s", command == commands ? "" : " ", (*command)->name);
	puts("'\n\n"
	     "\tCOMPREPLY=()\n"
	     "\tif [[ $COMP_CWORD == 1 && $current != -* || $previous == help ]]; then\n"
	     "\t\t_pybpftrace_offer -W \"$commands\"\n"
	     "\t\treturn\n"
	     "\telif [[ $previous != -- && \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
	     "\t\tcompopt -o default 2>/dev/null\n"
	     "\t\treturn\n"
	     "\tfi\n"
	     "\t[[ $current == = ]] && current=\n"
	     "\t[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
	     "\t[[ \" $commands \" == *\" $command \"* ]] || command=trace\n"
	     "\tcase $command in");
	for (const struct command *const *command = commands; *command; command++)
		print_bash_command(*command);
	puts("\tesac\n"
	     "\t_pybpftrace_offer -W \"$options\"\n"
	     "}\n\n"
	     "complete -F _pybpftrace pybpftrace");
}

/* Within single quotes, and past what _arguments and _describe take as punctuation. */
static void print_zsh_text(const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\''", stdout);
		else
			printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
	}
}

static void print_zsh_value(const struct option *option)
{
	static const char *const actions[] = {
		[HINT_NONE] = " ",	[HINT_FILE] = "_files",	    [HINT_PID] = "_pids",
		[HINT_USER] = "_users", [HINT_COMMAND] = "_normal",
	};

	fputs(option->implied ? "::" : ":", stdout);
	print_zsh_text(option->value);
	if (option->choices) {
		fputs(":(", stdout);
		print_choices(option);
		putchar(')');
	} else {
		printf(":%s", actions[option->type->hint]);
	}
}

static void print_zsh_option(const struct option *option, bool by_letter)
{
	printf(" \\\n\t\t\t'%s", option->type->repeatable ? "*" : "");
	if (by_letter)
		printf("-%c%s[", option->letter, option->value ? "+" : "");
	else
		printf("--%s%s%s[", option->name, option->value ? "=" : "",
		       option->implied ? "-" : "");
	print_zsh_text(option->help);
	putchar(']');
	if (option->value)
		print_zsh_value(option);
	putchar('\'');
}

static void print_zsh_command(const struct command *command)
{
	bool has_operand = false;

	printf("\t%s)\n\t\t_arguments -s -S '--help[Describe the command]'", command->name);
	for (struct option_cursor at = { .group = command->groups }; option_cursor__next(&at);) {
		if (at.option->operand || (at.option->recognises && !has_operand)) {
			has_operand = true;
			printf(" \\\n\t\t\t'%s", at.option->type == &option_command ? "(-)*:" : "");
			print_zsh_value(at.option);
			putchar('\'');
		}
		if (at.option->operand)
			continue;
		if (at.option->letter)
			print_zsh_option(at.option, true);
		print_zsh_option(at.option, false);
	}
	puts("\n\t\t;;");
}

static void print_zsh(void)
{
	puts("#compdef pybpftrace\n\n"
	     "_pybpftrace() {\n"
	     "\tlocal command=trace\n"
	     "\tlocal -a subcommands=(");
	for (const struct command *const *command = commands; *command; command++) {
		printf("\t\t'%s:", (*command)->name);
		print_zsh_text((*command)->summary);
		puts("'");
	}
	puts("\t)\n\n"
	     "\tif [[ $CURRENT == 2 && $words[2] != -* || $words[2] == help ]]; then\n"
	     "\t\t_describe command subcommands\n"
	     "\t\treturn\n"
	     "\telif [[ -n ${subcommands[(r)${(b)words[2]}:*]} ]]; then\n"
	     "\t\tcommand=$words[2]\n"
	     "\t\tshift words\n"
	     "\t\t(( CURRENT-- ))\n"
	     "\tfi\n"
	     "\tcase $command in");
	for (const struct command *const *command = commands; *command; command++)
		print_zsh_command(*command);
	puts("\tesac\n}\n\n"
	     "if [[ $funcstack[1] == _pybpftrace ]]; then\n"
	     "\t_pybpftrace \"$@\"\n"
	     "else\n"
	     "\tcompdef _pybpftrace pybpftrace\n"
	     "fi");
}

static const char *const shells[] = { "bash", "zsh", NULL };
static void (*const printers[])(void) = { print_bash, print_zsh };

static int run_completion(void *opaque, const char *command_line)
{
	const struct completion_args *args = opaque;

	printers[args->shell]();
	return EXIT_SUCCESS;
}

static const struct option completion_options[] = {
	{ OPTION("shell", 0, "SHELL", choice, struct completion_args, shell), .operand = true,
	  .choices = shells, .help = "The shell to write for" },
	{},
};

static const struct option_group groups[] = {
	{ "Arguments", completion_options, .required = "shell" },
	{},
};

static const struct example examples[] = {
	{ "source <(pybpftrace completion bash)", "Complete commands and options in this shell" },
	{},
};

const struct command completion_command = {
	.name = "completion",
	.usage = "SHELL",
	.summary = "Print a completion script for bash or zsh",
	.description = "Prints a script that completes commands, options and their values.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct completion_args),
	.run = run_completion,
};
