/* SPDX-License-Identifier: MIT */
/*
 * The stacks of threads that are asleep when the tracer attaches. They hit no probe and switch no
 * context, so their frames are read from outside, once.
 */
#pragma once

#include "decode/images.h"

/* Reads the threads of an image now. What it finds is pushed by initial_stacks__push(). */
void initial_stacks__gather(struct stream *stream, struct known_image *image);

/* Pushes the stacks that were read before `now`, of the threads that have been silent. */
int initial_stacks__push(struct stream *stream, u64 now);

/* Sees every call. True for a context frame that was pushed as a initial stack already. */
bool initial_stacks__repeats(struct stream *stream, const struct event *call);

void initial_stacks__forget_thread(struct stream *stream, u32 tid);
