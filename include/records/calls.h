/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Exact calls and returns. */
#pragma once

#include "record.h"

/* The values are those of the event stream's call_flags. */
enum {
	FRAME_RESUMED = 1 << 0,
	FRAME_CONTEXT = 1 << 1,
	FRAME_INHERITED = 1 << 2,
};

/* detail: the depth. held_ns is sent only for a call that is emitted late. */
struct call_record {
	struct record head;
	__u32 call_stack;
	__u32 function : 28; /* numbered within the image; 0 if it has no name */
	__u32 flags : 4;     /* FRAME_* in a call, END_* in a return */
	__u64 held_ns;
};

/* From here on the kernel knows the frames of a thread whose process was found running. */
struct first_probe_record {
	struct record head;
	__u64 off_cpu_ns; /* since then */
};

/* As in the event stream's call_event. */
struct call_times {
	__u64 suspended_ns, whole_ns;
};

/* The return of a stretch that was resumed. */
struct resumed_record {
	struct call_record call;
	struct call_times times;
};
