/* SPDX-License-Identifier: MIT */
/* Gives frames their names, lines and values. Each code object is read once. */
#pragma once

#include "base/intern.h"
#include "python/dump/source_frame.h"
#include "python/live/types.h"

/* Set the first three, and leave the rest zero. */
struct frame_reader {
	struct remote *remote;
	struct intern *strings;
	struct frame_details details;

	struct hashmap codes;
	u32 generation; /* to be raised whenever the remote is refreshed */
	struct py_types types;
};

struct source_frame frame_reader__read(struct frame_reader *reader, const struct raw_frame *frame);

/* For when what was read may be torn. */
void frame_reader__forget(struct frame_reader *reader);
void frame_reader__free(struct frame_reader *reader);
