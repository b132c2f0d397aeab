/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF programs tell the thread that follows processes, through a ring that wakes it. */
#pragma once

#include "record.h"

enum notification_kind {
	NOTIFICATION_FORKING,	    /* the process is about to fork */
	NOTIFICATION_FORKED,	    /* `who` is new; `related` is its parent's image */
	NOTIFICATION_VFORKED,	    /* the same, but it will run no Python before it execs */
	NOTIFICATION_EXECED,	    /* `who` has a new image; `related` is the old one */
	NOTIFICATION_MAPPED,	    /* it may have mapped an interpreter or a library */
	NOTIFICATION_LEADER_EXITED, /* it goes on without its main thread */
	NOTIFICATION_EXITED,
	NOTIFICATION_COST, /* a thread has hit so many probes, and had to step over so many of them
			    */
};

/* With a ticket, the thread waits until released[ticket % NR_TICKETS] holds it, or for this long.
 */
#define NR_TICKETS  1024
#define MAX_HOLD_NS 2000000000ULL

struct notification {
	__u64 ts;
	struct who who;
	__u32 kind;
	__u32 ticket;
	__u32 related;
	__u32 hits, stepped;
};
