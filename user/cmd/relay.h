/* SPDX-License-Identifier: MIT */
/*
 * A run that goes on through several captures, one after another, so that its mode can change and
 * its catalog can start afresh. The first run keeps the output, the summary of them all, and the
 * launched command, which runs on undisturbed.
 */
#pragma once

#include "cmd/run.h"

/* Set `first` and `current` to the run; the rest starts zeroed. */
struct relay {
	struct run *first, *current;
};

/*
 * Stops the current capture, and returns a run that is not started yet. Its target is what is
 * left of the first one's, whatever `opts` has. The old run lives until relay__start().
 */
struct run *relay__prepare(struct relay *relay, const struct capture_opts *opts);

/* Makes that run the current one, and starts it. After a failure, another may be prepared. */
int relay__start(struct relay *relay, struct run *next);

/* Stops and frees all but the first run. */
void relay__end(struct relay *relay);
