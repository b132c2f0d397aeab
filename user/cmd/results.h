/* SPDX-License-Identifier: MIT */
/* Where a command's results go: stdout, the file of -o, or a pager. */
#pragma once

#include "cmd/options/groups.h"
#include "view/output.h"

/* Zeroed, it is closed. */
struct results {
	struct output out;
	bool paged;
	const char *spared; /* the path, while its earlier contents stand */
	int earlier;	    /* that file */
};

/*
 * A file that has contents keeps them until results__commit(), and what is written waits in memory.
 * A recording is refused. `display` may be NULL.
 */
int results__open(struct results *results, const struct output_opts *opts,
		  const struct display_opts *display);

/*
 * Lets what was written, if anything was, replace the file's earlier contents. Call it as output
 * comes. Unless that is `worthwhile`, it happens only when too much is waiting.
 */
int results__commit(struct results *results, bool worthwhile);

/* Refuses an -o that would overwrite the file at `input`. */
int results__check_distinct(const struct output_opts *opts, const char *input);

/* Before the first write: sends output for a terminal through the user's pager, if that is safe. */
void results__page(struct results *results);

bool results__go_to_disk(const struct results *results);

/* -EPIPE if they go to a pipe that no one reads any more. */
int results__check_reader(const struct results *results);

/* Flushes, and waits for the pager. What still waits for a commit is dropped, with a notice. */
int results__close(struct results *results);

/* Commits and closes. `err` is that of writing them; the first error is returned. */
int results__finish(struct results *results, bool worthwhile, int err);
