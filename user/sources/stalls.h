/* SPDX-License-Identifier: MIT */
/*
 * Finds the tasks that keep an event loop from running.
 *
 * The ends of a loop's turn are known exactly. Which task runs within it is known only where a tick
 * or a context switch falls, so the line between two tasks is drawn halfway between such moments.
 */
#pragma once

#include "capture/stream.h"

int stalls__decode_seen(struct stream *stream, const struct record *record, size_t size);

/* Takes any record after which the thread's turn is over. */
int stalls__decode_over(struct stream *stream, const struct record *record, size_t size);

/* Reads the names of the tasks that look like stalling, while they still run. */
void stalls__name_tasks(struct stream *stream, u64 now);

/* Pushes those that are still going on. */
int stalls__finish(struct stream *stream, u64 now);
void stalls__free(struct stream *stream);
