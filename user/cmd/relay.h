/* SPDX-License-Identifier: MIT */
/*
 * A run that goes on through several captures, one after another, so that its mode can change. The
 * first run keeps the catalog, the output, the summary, and the launched command, which runs on.
 */
#pragma once

#include "cmd/run.h"

/* Set `first` and `current` to the run; the rest starts zeroed. */
struct relay {
	struct run *first, *current, later;
	struct run_opts opts;
};

/* Stops the current capture, and frees all but the first run. */
void relay__end(struct relay *relay);

/* After that, starts one on what is left of the first one's target, whatever `opts` has. */
int relay__start(struct relay *relay, const struct capture_opts *opts);
