/* SPDX-License-Identifier: MIT */
/* The commands. Each lives in a file of its own, but for replay, and has a row in command.c. */
#pragma once

#include "cmd/options/option.h"

#define EXIT_USAGE 2

struct run;

struct example {
	const char *line, *purpose;
};

struct command {
	const char *name;
	const char *usage;		   /* what follows the name: "[OPTIONS] TARGET" */
	const char *summary;		   /* one line, for the list of commands */
	const char *description;	   /* one paragraph; help wraps it */
	const struct option_group *groups; /* ended by an empty one */
	const struct example *examples;	   /* likewise */

	size_t args_size; /* of the struct that the groups fill */
	/* Optional: completes the arguments, and fails if they are a misuse. */
	int (*prepare)(void *args);
	/* Either a body for run__print(), if the arguments begin with a struct run_opts, */
	int (*print)(struct run *run);
	/* or one that returns the exit status, having printed any error. */
	int (*run)(void *args, const char *command_line);
};

/* In the order that help lists them, ended by NULL. */
extern const struct command *const commands[];

const struct command *command__find(const char *name);

/* With its arguments parsed. Returns the exit status. */
int command__run(const struct command *command, void *args, const char *command_line);

/* Both print the current error and return the exit status for it. */
int command__failure(void);
int command__misuse(const char *name);
