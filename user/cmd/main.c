// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <signal.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "cmd/options/help.h"
#include "cmd/options/parse.h"
#include "proc/inherited.h"

#define DEFAULT_COMMAND "trace"

static char *join_words(char **words)
{
	struct strbuf line = {};

	for (; *words; words++) {
		strbuf__pad(&line, ' ', line.len != 0);
		text__put_bytes(&line, *words, strlen(*words));
	}
	return strbuf__detach(&line);
}

static bool is_program(const char *word)
{
	if (strpbrk(word, "/."))
		return true;
	for (const char *dir = getenv("PATH"); dir && *dir; dir += *dir == ':') {
		int len = (int)strcspn(dir, ":");
		cleanup(free) char *path = xasprintf("%.*s/%s", len, dir, word);

		if (!access(path, X_OK))
			return true;
		dir += len;
	}
	return false;
}

/* The first word names no command. Refuses it if it looks more like a typo than a program. */
static int check_first_word(const char *word)
{
	struct suggestion near = { .typed = word };

	if (word[0] == '-' || is_program(word))
		return 0;
	for (const struct command *const *command = commands; *command; command++)
		suggestion__offer(&near, (*command)->name);
	if (near.best)
		return fail(-EINVAL, "there is no command '%s'; did you mean '%s'?", word,
			    near.best);
	return 0;
}

/* In `pybpftrace -d 5 top`, a program to launch could be meant as well as our own command. */
static int check_misplaced_command(const struct command *command, void *args)
{
	for (struct option_cursor at = { .group = command->groups }; option_cursor__next(&at);) {
		char **words;

		if (at.option->type != &option_command)
			continue;
		words = *(char ***)option_cursor__field(&at, args);
		if (words && command__find(words[0]) && strcmp(words[-1], "--") != 0)
			return fail(-EINVAL,
				    "put '%s' before the options, or after -- if it is a program",
				    words[0]);
	}
	return 0;
}

static int run(const struct command *command, bool named, char **argv)
{
	cleanup(free) char *command_line = join_words(argv);
	cleanup(free) void *args = xcalloc(1, command->args_size);
	int result = parse__arguments(command->groups, argv + 1 + named, args);
	int status = EXIT_SUCCESS;

	if (!named && result != PARSE_WANTS_HELP)
		result = check_misplaced_command(command, args) ?: result;
	if (result == PARSE_WANTS_HELP)
		help__command(command, stdout);
	else if (result)
		status = command__misuse(command->name);
	else
		status = command__run(command, args, command_line);
	parse__release(command->groups, args);
	return status;
}

static int dispatch(char **argv)
{
	const char *first = argv[1];
	const struct command *command = command__find(first);

	if (command)
		return run(command, true, argv);
	if (!strcmp(first, "--help") || !strcmp(first, "-h")) {
		help__overview(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(first, "--version") || !strcmp(first, "-V")) {
		puts("pybpftrace " VERSION);
		return EXIT_SUCCESS;
	}
	if (check_first_word(first))
		return command__misuse(NULL);
	return run(command__find(DEFAULT_COMMAND), false, argv);
}

/* Otherwise a file that is opened later could take stderr's number, and get its messages. */
static void reserve_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close_guard(&fd);
}

int main(int argc, char **argv)
{
	int status;

	inherited__remember();
	reserve_standard_descriptors();
	/* A closed pipe or a file size limit is an error to handle, with probes still to remove. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	if (argc < 2) {
		help__overview(stderr);
		return EXIT_USAGE;
	}
	status = dispatch(argv);
	if (fflush(stdout) && errno != EPIPE && status == EXIT_SUCCESS) {
		error__set_errno("cannot write the output");
		return command__failure();
	}
	return status;
}
