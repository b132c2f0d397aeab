// SPDX-License-Identifier: MIT
#include "proc/launch.h"

#include <grp.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "proc/account.h"
#include "proc/group_signals.h"
#include "proc/inherited.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

enum failure_status {
	STATUS_TRACER_FAILED = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

/* What the child tells the tracer before it waits. */
struct readiness {
	int account_error, search_error;
	char path[PATH_MAX];
};

struct launch {
	struct companion child, group_signals;
	struct readiness readiness;
	bool released, ended;
	int status;
};

static enum failure_status failure_status = STATUS_TRACER_FAILED;

static int check_program(const char *path)
{
	struct stat file;

	if (stat(path, &file) || access(path, X_OK))
		return errno;
	return S_ISREG(file.st_mode) ? 0 : EACCES;
}

/* Returns an errno. As in a shell, a match that cannot be run does not end the search. */
static int search(const char *name, const char *directories, char path[PATH_MAX])
{
	int error = ENOENT;

	if (strchr(name, '/'))
		return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ? check_program(path)
								       : ENAMETOOLONG;
	for (const char *at = directories; *name; at++) {
		int len = (int)strcspn(at, ":");

		if (snprintf(path, PATH_MAX, "%.*s/%s", len ?: 1, len ? at : ".", name) <
			    PATH_MAX &&
		    !access(path, F_OK)) {
			error = check_program(path);
			if (!error)
				break;
		}
		at += len;
		if (!*at)
			break;
	}
	return error;
}

static int take_on(const struct account *account)
{
	if (account->differs && (setgroups(account->groups.len, account->groups.items) ||
				 setgid(account->gid) || setuid(account->uid)))
		return errno;
	return 0;
}

/* A shell sets $_ to the program that it starts, which would have been the command. */
static void correct_underscore(struct account *account, const char *path)
{
	const char *started = account__getenv(account, "_");
	const char *tracer = (const char *)getauxval(AT_EXECFN);

	if (started && (!strcmp(started, tracer) || text__ends_with(started, "/sudo")))
		account__setenv(account, "_", path);
}

static enum failure_status status_for(int error)
{
	return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

/* The search is the child's, so that it is made with the rights of the command's user. */
static _Noreturn void run_child(struct launch *launch, char **argv, struct account *account)
{
	struct readiness *ready = &launch->readiness;
	int error;
	char go;

	inherited__restore();
	ready->account_error = take_on(account);
	ready->search_error =
		search(argv[0], account__getenv(account, "PATH") ?: DEFAULT_PATH, ready->path);
	companion__send(&launch->child, ready, sizeof(*ready));
	if (ready->account_error || ready->search_error)
		_exit(STATUS_TRACER_FAILED);
	correct_underscore(account, ready->path);

	companion__receive(&launch->child, &go, sizeof(go));
	inherited__restore_signal_mask();
	/* Not execve(): this hands a script without a #! line to /bin/sh. */
	execvpe(ready->path, argv, account->environment.items);
	error = errno;
	companion__send(&launch->child, &error, sizeof(error));
	_exit(status_for(error));
}

static int fail_to_run(const char *name, int error)
{
	bool not_on_path = error == ENOENT && !strchr(name, '/');
	bool exists = !access(name, F_OK);

	failure_status = status_for(error);
	if (not_on_path)
		error__set("%s: command not found", name);
	else
		error__set("cannot run %s: %s", name, strerror(error));
	if (exists && text__ends_with(name, ".py"))
		error__remedy("to run a script, name its interpreter: -- python3 %s", name);
	else if (not_on_path)
		error__remedy("check its spelling and PATH, or give its full path");
	return -error;
}

static int await_readiness(struct launch *launch, const char *name, uid_t uid)
{
	struct readiness *ready = &launch->readiness;

	if (!companion__receive(&launch->child, ready, sizeof(*ready)))
		return fail(-ECHILD, "the process for %s ended before it could start", name);
	if (ready->account_error) {
		error__set("cannot run %s as user %u: %s", name, uid,
			   strerror(ready->account_error));
		error__remedy("only root can run a command as another user");
		return -ready->account_error;
	}
	return ready->search_error ? fail_to_run(name, ready->search_error) : 0;
}

int launch__prepare(char **argv, const char *user, struct launch **launch)
{
	cleanup(launch__free) struct launch *made = xnew(struct launch);
	scoped(account__free) struct account account = {};
	int err;

	failure_status = STATUS_TRACER_FAILED;
	/* If it were ignored, the kernel would discard the command's status. */
	signal(SIGCHLD, SIG_DFL);
	err = account__find(user, &account) ?: companion__fork(&made->child);
	if (err)
		return err;
	if (!made->child.pid)
		run_child(made, argv, &account);
	err = await_readiness(made, argv[0], account.uid)
		      ?: group_signals__start(&made->group_signals);
	if (!err)
		*launch = take(made);
	return err;
}

u32 launch__pid(const struct launch *launch)
{
	return launch->child.pid;
}

const char *launch__path(const struct launch *launch)
{
	return launch->readiness.path;
}

int launch__release(struct launch *launch)
{
	int error, err;

	companion__send(&launch->child, "", 1);
	if (!companion__receive(&launch->child, &error, sizeof(error))) {
		launch->released = true;
		close(launch->child.socket);
		return 0;
	}
	err = fail_to_run(launch__path(launch), error);
	if (error == ENOENT)
		error__remedy("the file is there, so check the interpreter that it names");
	return err;
}

int launch__failure_status(void)
{
	return failure_status;
}

void launch__forward(struct launch *launch, const struct signalfd_siginfo *signal)
{
	pid_t pid = launch->child.pid;
	bool to_group = group_signals__saw(&launch->group_signals, (int)signal->ssi_signo);

	if (launch->ended || (pid_t)signal->ssi_pid == pid)
		return;
	if (!to_group || getpgid(pid) != getpgrp())
		kill(pid, (int)signal->ssi_signo);
}

bool launch__ended(struct launch *launch, int *status)
{
	int raw;

	if (!launch->ended && waitpid(launch->child.pid, &raw, WNOHANG) > 0) {
		launch->ended = true;
		launch->status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
	}
	if (launch->ended)
		*status = launch->status;
	return launch->ended;
}

void launch__free(struct launch *launch)
{
	if (!launch)
		return;
	companion__kill(&launch->group_signals);
	if (!launch->released && launch->ended)
		close(launch->child.socket);
	else if (!launch->released)
		companion__kill(&launch->child);
	free(launch);
}
