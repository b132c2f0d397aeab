/* SPDX-License-Identifier: MIT */
/* The chain of frames of a thread state in another process. */
#pragma once

#include "python/live/threads.h"

#define MAX_FRAMES 100000

struct raw_frame {
	u64 address, code, globals;
	s64 offset;    /* of the current instruction, in bytes */
	bool is_entry; /* C code called it, so a native frame of the eval loop begins with it */
	u64 anchor;    /* an address within that native frame, or 0 */
};

typedef VEC(struct raw_frame) raw_frame_list;

/*
 * Appends the frames that a traceback would show, innermost first. Returns false if the chain did
 * not end within MAX_FRAMES, or led to something that is no frame.
 */
bool frames__walk(struct remote *remote, u64 tstate, raw_frame_list *frames);

/* The same from a frame outwards. */
bool frames__walk_from(struct remote *remote, u64 address, raw_frame_list *frames);

/* The same for all of a thread's states, one inside the other. */
bool frames__walk_thread(struct remote *remote, const py_thread_list *threads, u32 tid,
			 raw_frame_list *frames);

/* The frame of a coroutine or generator that has not ended, or 0. */
u64 frames__of_generator(struct remote *remote, u64 object);

/* The frame at this address, which is suspended. */
struct raw_frame frames__suspended(struct remote *remote, u64 address);

/* The iterator or coroutine that a suspended frame awaits, or 0. */
u64 frames__awaited(struct remote *remote, const struct raw_frame *frame);

/* Appends a suspended frame and those that it awaits, outermost first; nothing for one that runs.
 */
void frames__walk_awaits(struct remote *remote, u64 address, raw_frame_list *frames);

/*
 * Up to 3.10: is the frame's call over, while something still keeps the frame? Python 2 cannot tell
 * that from running.
 */
bool frames__outlives_call(struct remote *remote, u64 address);
