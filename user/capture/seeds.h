/* SPDX-License-Identifier: MIT */
/*
 * The stacks of threads that are asleep when the tracer attaches. They hit no probe and switch no
 * context, so their frames are read from outside, once.
 */
#pragma once

#include "capture/images.h"

/* Reads the threads of an image now. What it finds is pushed by seeds__push(). */
void seeds__gather(struct stream *stream, struct known_image *image);

/* Pushes the stacks that were read before `now`, of the threads that have been silent. */
int seeds__push(struct stream *stream, u64 now);

/* Sees every call. True for a context frame that was pushed as a seed already. */
bool seeds__repeats(struct stream *stream, const struct event *call);

void seeds__forget_thread(struct stream *stream, u32 tid);
