/* SPDX-License-Identifier: MIT */
/* The chain of frames of a thread state in another process. */
#pragma once

#include "python/live/threads.h"

#define MAX_FRAMES 100000

struct raw_frame {
	u64 address, code, globals;
	s64 offset; /* of the current instruction, in bytes */
};

typedef VEC(struct raw_frame) raw_frame_list;

/*
 * Appends the frames that a traceback would show, innermost first. Returns false if the chain did
 * not end within MAX_FRAMES, or led to something that is no frame.
 */
bool frames__walk(struct remote *remote, u64 tstate, raw_frame_list *frames);

/* The same for all of a thread's states, one inside the other. */
bool frames__walk_thread(struct remote *remote, const py_thread_list *threads, u32 tid,
			 raw_frame_list *frames);

/* Appends a suspended frame and those that it awaits, outermost first; nothing for one that runs.
 */
void frames__walk_awaits(struct remote *remote, u64 address, raw_frame_list *frames);

/*
 * Up to 3.10: is the frame's call over, while something still keeps the frame? Python 2 cannot tell
 * that from running.
 */
bool frames__outlives_call(struct remote *remote, u64 address);
