/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Arguments, results and the messages of exceptions. */
#pragma once

#include "record.h"

#define VALUES_ROOM	4096
#define MAX_VALUE_BYTES 2048
#define MAX_ARGUMENTS	32 /* where all are asked for; then each has at most... */
#define SHORT_TEXT	64 /* ...so many characters */

#define MAX_INT_DIGITS 8
#define INT_DIGIT_BITS 30

/* Where none is said, the bytes are the name of the object's type. */
enum item_kind {
	ITEM_NONE,
	ITEM_BOOL,
	ITEM_INT,
	ITEM_BIG_INT, /* the number is its sign, and the bytes are its digits, lowest first */
	ITEM_FLOAT,   /* the number has its bits */
	ITEM_TEXT,    /* a str or a bytes object; the number is its whole length */
	ITEM_OBJECT,
	ITEM_CLASS,   /* the bytes are its own name */
	ITEM_UNNAMED, /* its type's name was not in memory: the bytes are that address. Or a float.
		       */

	/* These say why `step` led nowhere. After a NUL, the first two may list attributes. */
	ITEM_NO_ATTRIBUTE,
	ITEM_COMPUTED,
	ITEM_NO_KEY,
	ITEM_NO_INDEX,
	ITEM_NO_ITEMS,
	ITEM_NO_LENGTH,
	ITEM_TOO_LARGE,
	ITEM_NO_LOCAL, /* from here on there are no bytes */
	ITEM_UNBOUND,
	ITEM_NO_RESULT,
	ITEM_UNREADABLE,
};

/* For `path`, besides the number of one. */
enum {
	ITEM_OF_NAME = 0xf0, /* of the argument that follows */
	ITEM_OF_ARGUMENT,
	ITEM_OF_MORE, /* there are further arguments */
	ITEM_OF_FILE, /* an OSError's */
};

/* The next begins at a multiple of 8. */
struct value_item {
	__u8 kind, path, step;
	__u8 width; /* of a character; 0 in a bytes object */
	__u32 size;
	__s64 number;
	__u8 bytes[];
};

enum values_moment {
	VALUES_AT_ENTRY,
	VALUES_AT_RESUME, /* with no items */
	VALUES_AT_RETURN,
};

/*
 * detail: VALUES_AT_*. It comes ahead of its call's or return's record, which may be late or never
 * come, and has that one's true time. For `watch`, one at the entry follows the begin.
 * The items follow it. RECORD_MESSAGE is the same, and has only those.
 */
struct values_record {
	struct record head;
	__u64 frame;	/* in a stream of calls, 0 unless it is a generator's */
	__u64 began_ns; /* the call, if this is a later stretch of it */
	__u32 call_stack, depth;
};
