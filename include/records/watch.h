/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The records behind `watch`. */
#pragma once

#include "record.h"

#define MAX_WATCHPOINTS 4 /* a thread's, at any one time */

/* What it may mean that a watched address was touched. python/live/code_sites.h tells more. */
enum watch_role {
	WATCH_START,
	WATCH_RETURN,
	WATCH_RERAISE,
	WATCH_CODE,  /* the code's reference count has changed */
	WATCH_CLEAR, /* something that a frame's teardown touches */

	/* From a uprobe: an exception is in the frame, or has come from it. */
	WATCH_RAISE,
	WATCH_UNWOUND,
};

/* A watchpoint's cookie is the address of the code, with the role in these bits. */
#define WATCH_ROLE_BITS 7

/* detail: WATCH_*. */
struct watch_hit_record {
	struct record head;
	__u64 code;
	__u64 frame; /* for WATCH_CODE and WATCH_CLEAR, one that is being made or torn down; or 0 */
	__u64 ip;
	__u64 name, function;	     /* the objects, at WATCH_START */
	__u64 caller;		     /* the frame's if it runs, else the thread's innermost frame */
	__s32 offset, caller_offset; /* of their instructions */
	__u32 references;	     /* to the code */
	__u32 frame_references;	     /* to the frame, or from 3.11 to its generator */
	bool in_try;		     /* or in a `with`; known up to 3.10 */
	bool awaited;		     /* the caller is a coroutine or a generator */
	bool raising;
};

/* A module that may define a watched function waits until released[] has the ticket. */
struct watch_module_record {
	struct record head;
	__u64 code, globals;
	__u32 ticket;
};

/*
 * A frame of a watched function: one that a call probe saw begin or end (detail: END_*), or one
 * that is on the stack of the RECORD_WATCH_SEEN that follows.
 */
struct watch_frame_record {
	struct record head;
	__u64 frame, code;
	__u32 function;
	bool generator;
};

/* detail: AT_*. It has a stack only if there were frames. */
struct watch_seen_record {
	struct record head;
	__u64 root;	 /* the outermost frame */
	__u64 weight_ns; /* of a tick */
	__u8 reason;	 /* OFF_* */
	bool collecting;
};
