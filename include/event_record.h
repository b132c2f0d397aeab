/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The records behind -e. */
#pragma once

#include "record.h"

enum label_form {
	LABEL_BYTES,	 /* a path or a name, as it is */
	LABEL_DENTRY,	 /* the parts of a path, innermost first, each ended by a NUL */
	LABEL_DELETED,	 /* the same, of a file that has no link any more */
	LABEL_CUT,	 /* the same, without the outer parts */
	LABEL_ANONYMOUS, /* the kind of an anonymous inode: "[eventfd]" */
	LABEL_PIPE,	 /* an inode number */
	LABEL_SOCKET,	 /* the same */
	LABEL_ADDRESS,	 /* a struct sockaddr */
	LABEL_LATIN1,	 /* the characters of a str, by their width */
	LABEL_UCS2,
	LABEL_UCS4,
};

#define MAX_PATH_LABEL 4096
#define MAX_NAME_LABEL 1024

/* What the thread's next event is about. detail: LABEL_*. Only `size` bytes count. */
struct label_record {
	struct record head;
	__u64 size;
	__u8 bytes[];
};

/* detail: 1 if a label came for it. */
struct syscall_record {
	struct record head;
	__u64 duration_ns;
	__s64 result;
	__u32 number;
};

/* The stack of a RECORD_GIL_WANTED is the waiter's, that of a RECORD_GIL_RELEASED the holder's. */
struct gil_record {
	struct record head;
	__u64 gil;	   /* its address, since interpreters may have one each */
	__u64 duration_ns; /* in a RECORD_GIL_TAKEN */
};

enum span_kind {
	SPAN_GC,
	SPAN_IMPORT, /* begins with a label */
	SPAN_COMPILE,
};

/* detail: SPAN_*. An end belongs to the begin with its stack pointer, if there is one. */
struct span_record {
	struct record head;
	__u64 stack_pointer;
	__s64 value; /* a generation; how many were collected; a module, or NULL */
};

/* Without a stack, added pages belong to the thread's last one. */
struct pages_record {
	struct record head;
	__u64 address, size;
	union {
		__u64 to;	 /* where they have moved */
		__u64 signature; /* of the stack that added them, which comes with its first use */
	};
};

#define SIGNATURE_LIFE_NS (1 << 27)

/* When a running thread is looked at. */
enum occasion {
	AT_TICK,
	AT_SWITCH_OUT, /* it is leaving its CPU */
	AT_SWITCH_IN,  /* it has one again; this comes without a stack */
};

/* A turn of an event loop lasts from one poll to the next. detail: AT_*. */
struct turn_record {
	struct record head;
	__u64 start_ns;
	__u64 task; /* its outermost frame; 0 in the loop's own code and in a plain callback */
};
