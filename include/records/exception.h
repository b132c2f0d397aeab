/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The way of an exception, as its traceback shows it. That grows by an entry for each frame that
 * the exception reaches, and is known by its first one: a frame object and an offset.
 */
#pragma once

#include "record.h"

#define MAX_MESSAGE_PARTS 4

/* A new exception has a label with its type, a RECORD_MESSAGE with its arguments, and a stack. */
struct traceback_record {
	struct record head;
	__u64 origin; /* a hash of the first entry */
	__u64 frame;  /* the object, of the last entry */
	union {
		struct frame_record place; /* of RECORD_EXCEPTION and RECORD_PASSING */
		struct {		   /* of RECORD_TRACEBACK_FREED: that frame now */
			bool is_running, has_moved;
			__u8 opcode;
		};
	};
};
