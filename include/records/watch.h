/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The records behind `watch`. */
#pragma once

#include "record.h"

#define MAX_WATCHPOINTS	   4 /* a thread's, at any one time */
#define MAX_ARGUMENTS_SENT 12
#define OBJECT_COPY	   160

/* The reference count of a watched code object has changed. */
struct watch_hit_record {
	struct record head;
	__u64 counter; /* its address */
	__u64 caller;  /* the thread's innermost frame, which is not yet or no longer the function's
			*/
	__s32 offset;  /* of that frame's instruction */
	__u32 references;
};

/*
 * A frame of a watched function: one that a call probe saw begin or end (detail: END_*), or one
 * that is on the stack of the RECORD_WATCH_SEEN that follows.
 */
struct watch_frame_record {
	struct record head;
	__u64 frame, caller, code;
	__u32 function;
	bool generator;
};

/* Memory that the next RECORD_WATCH_FRAME has its arguments in. */
struct watch_object_record {
	struct record head;
	__u64 address;
	__u8 bytes[OBJECT_COPY];
};

/* detail: AT_*. It has a stack only if there were frames. */
struct watch_seen_record {
	struct record head;
	__u64 root;	 /* the outermost frame */
	__u64 weight_ns; /* of a tick */
	__u8 reason;	 /* OFF_* */
};
