// SPDX-License-Identifier: MIT
#include "tui/editor.h"

#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/error.h"
#include "tui/terminal.h"

static const char *command_in(const char *variable)
{
	const char *command = getenv(variable);

	return command && command[strspn(command, " \t")] ? command : NULL;
}

static int spawn_and_wait(char **argv)
{
	posix_spawnattr_t attributes;
	int err, status = 0;
	sigset_t all;
	pid_t pid;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	err = posix_spawnp(&pid, argv[0], NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (err)
		return fail(-err, "cannot run %s: %s; set EDITOR", argv[0], strerror(err));

	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	return status ? fail(-ECHILD, "%s ended with an error", argv[0]) : 0;
}

/* Meanwhile Ctrl-C and Ctrl-\ are meant for the editor alone. */
static int hand_over(char **argv)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, interrupt, quit;
	int err;

	terminal__suspend();
	sigaction(SIGINT, &ignore, &interrupt);
	sigaction(SIGQUIT, &ignore, &quit);
	err = spawn_and_wait(argv);
	sigaction(SIGINT, &interrupt, NULL);
	sigaction(SIGQUIT, &quit, NULL);
	terminal__resume();
	return err;
}

int editor__open(const struct function *function)
{
	cleanup(free) char *words = xstrdup(command_in("EDITOR") ?: command_in("VISUAL") ?: "vi");
	cleanup(free) char *line = xasprintf("+%u", function->line ?: 1);
	cleanup(free) char *path = NULL;
	scoped(vec__release) VEC(char *) argv = {};
	struct stat status;

	if (function->kind != FRAME_PYTHON || !*function->file)
		return fail(-ENOENT, "%s has no Python source", function->name);
	path = realpath(function->file, NULL);
	if (!path || stat(path, &status))
		return fail_errno("cannot open %s", function->file);
	if (!S_ISREG(status.st_mode))
		return fail(-EINVAL, "%s is not a regular file", function->file);

	for (char *rest = words, *word; (word = strsep(&rest, " \t"));)
		if (*word)
			vec__push(&argv, word);
	vec__push(&argv, line);
	vec__push(&argv, path);
	vec__push(&argv, NULL);
	return hand_over(argv.items);
}
