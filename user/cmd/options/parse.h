/* SPDX-License-Identifier: MIT */
/* Reads a command line into a command's arguments, as its option groups describe them. */
#pragma once

#include "cmd/options/option.h"

#define PARSE_WANTS_HELP 1

/*
 * `argv` is what follows the command's name, and `args` starts zeroed. Returns 0, PARSE_WANTS_HELP
 * or -EINVAL. Options end at `--`, or at the first word of a command to launch.
 */
int parse__arguments(const struct option_group *groups, char **argv, void *args);

/* Frees what parsing allocated, whatever its result. */
void parse__release(const struct option_group *groups, void *args);
