/* SPDX-License-Identifier: MIT */
/* Where a command's results go: stdout, the file of -o, or a pager. */
#pragma once

#include "cmd/groups.h"
#include "view/output.h"

/* Zeroed, it is closed. */
struct results {
	struct output out;
	bool paged;
};

/* `display` may be NULL. */
int results__open(struct results *results, const struct output_opts *opts,
		  const struct display_opts *display);

/* Refuses an -o that would overwrite the file at `input`. */
int results__check_distinct(const struct output_opts *opts, const char *input);

/* Before the first write: sends output for a terminal through the user's pager, if that is safe. */
void results__page(struct results *results);

bool results__go_to_terminal(const struct results *results);
bool results__go_to_disk(const struct results *results);

/* -EPIPE if they go to a pipe that no one reads any more. */
int results__check_reader(const struct results *results);

/* Flushes, and waits for the pager. */
int results__close(struct results *results);
