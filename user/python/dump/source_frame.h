/* SPDX-License-Identifier: MIT */
/* A frame as it is shown. Its function and file are interned. */
#pragma once

#include "python/dump/locals.h"
#include "python/live/live.h"

struct source_frame {
	const char *function;
	const char *file;
	const char *kind; /* "python", "native" or "kernel" */
	u32 line;	  /* 0 if not known */
	bool is_own;	  /* the user's code, and no library's */
	argument_list arguments, locals;
	struct raw_frame raw;
};

typedef VEC(struct source_frame) source_frame_list; /* outermost first */

/* Which values come with each frame. */
struct frame_details {
	bool arguments, locals;
};

static inline void source_frames__free(source_frame_list *frames)
{
	vec__for_each(frames, frame) {
		arguments__free(&frame->arguments);
		arguments__free(&frame->locals);
	}
	vec__free(frames);
}
