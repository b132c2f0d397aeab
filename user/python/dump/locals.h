/* SPDX-License-Identifier: MIT */
/* The local variables of a frame in another process. */
#pragma once

#include "python/live/frames.h"

/* Steps through those that are bound: `while (locals__next(remote, frame, &cursor))`. */
struct local_cursor {
	u64 name, value;
	bool in_cell; /* so that other functions may have it too */

	u32 next;
};

bool locals__next(struct remote *remote, const struct raw_frame *frame,
		  struct local_cursor *cursor);

/* How many slots they take. The values that the frame works on come after those. */
u32 locals__count(struct remote *remote, const struct raw_frame *frame);

/* Whatever is in a slot of either kind. */
u64 locals__slot(struct remote *remote, const struct raw_frame *frame, u64 index);

struct argument {
	char *name;
	char *value; /* as repr__put() gives it */
	char *json;  /* as repr__put_json() does */
};

typedef VEC(struct argument) argument_list;

/* Those of the call, as its frame holds them now. */
void arguments__read(struct remote *remote, const struct raw_frame *frame, argument_list *out);
void arguments__free(argument_list *arguments);
