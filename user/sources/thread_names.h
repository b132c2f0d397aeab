/* SPDX-License-Identifier: MIT */
/*
 * The names of processes and of Python threads. Nothing announces them, so they are read from
 * outside: soon after a thread starts, and then ever more rarely.
 */
#pragma once

#include "decode/images.h"

/* The image may be NULL. */
void thread_names__look_soon(struct stream *stream, struct known_image *image);

/* Pushes the names that are new or have changed, of the images whose turn it is. */
int thread_names__push(struct stream *stream, u64 now);
