/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF programs tell the thread that follows processes, through a ring that wakes it. */
#pragma once

#include "record.h"

enum notification_kind {
	NOTIFICATION_FORKED,	    /* `who` is new; `related` is its parent's image */
	NOTIFICATION_VFORKED,	    /* the same, but it will run no Python before it execs */
	NOTIFICATION_EXECED,	    /* `who` has a new image; `related` is the old one */
	NOTIFICATION_MAPPED,	    /* it may have mapped an interpreter or a library */
	NOTIFICATION_THREAD_EXITED, /* the main thread, or another after it; the process goes on */
	NOTIFICATION_EXITED,
	NOTIFICATION_COST,

	/* Of --patch. */
	NOTIFICATION_PATCH_NOW,
	NOTIFICATION_PATCH_ASKS,   /* `address` is the frame, if the stub has found the right one */
	NOTIFICATION_PATCH_MAPPED, /* `address` is the area, or an error */
	NOTIFICATION_PATCH_MARK,   /* `address` is the bucket of code that is watched */
	NOTIFICATION_PATCH_FOCUS,  /* `address` is that of code that -F or -N matches */
	NOTIFICATION_PATCH_FORGET, /* the stubs know code that the kernel has had to forget */
	NOTIFICATION_PATCH_UNSAFE, /* a thread is about to give up the cycle counter */
};

/* A notification with a ticket holds its process, for this long at most. */
#define MAX_HOLD_NS 2000000000ULL

/*
 * A hold ends with its ticket in released[ticket % NR_TICKETS], which user space writes, or in the
 * same place of given_up[], which the process writes before it runs on.
 */
#define NR_TICKETS 1024

/* held_on_cpu[] counts the threads that are in a hold. They cannot change their CPU there. */
#define MAX_HOLDING_CPUS 1024

/* What a thread has paid since it last told. */
struct probe_cost {
	__u32 hits;    /* of uprobes */
	__u16 stepped; /* those of them that took a second trap */
	__u16 watchpoint_hits;
	__u32 batched; /* events */
	__u32 held_ns; /* at a module for `watch`, or until a ring had room */
};

struct notification {
	__u64 ts;
	struct who who;
	__u32 kind;
	__u32 ticket;
	__u32 related;
	union {
		struct probe_cost cost;
		__u64 address;
	};
};
