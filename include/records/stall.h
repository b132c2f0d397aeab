/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The turns of event loops. A turn lasts from one poll to the next. */
#pragma once

#include "record.h"

/* A site is a place at which one thread polls. User space says whose it is. */
enum poll_site {
	POLL_SITE_UNKNOWN,
	POLL_SITE_LOOP,
	POLL_SITE_OTHER, /* as of a blocking client with a time-out */
};

enum poll_step {
	POLL_CREATED, /* an epoll instance, as a new loop does; with a stack */
	POLL_AT_SITE, /* one that is unknown, or not the last; with a stack */
	POLL_AGAIN,   /* at the loop's site, after a turn in which the thread was seen */
	POLL_OVER,    /* after POLL_AT_SITE */
	POLL_LATE,    /* one at the loop's site is over, after a wait for a CPU */
};

/* detail: POLL_*. */
struct poll_record {
	struct record head;
	__u64 site;
	__u64 ready_ns; /* when it could have returned */
	bool epoll, in_coroutine;
};

/* A thread that is not known to be in its loop's poll. detail: AT_*. */
struct turn_record {
	struct record head;
	__u64 start_ns;	 /* of the last turn that began at a known site */
	__u64 coroutine; /* the outermost frame of one */
	__u64 root;	 /* tells greenlets apart */
	__u64 weight_ns; /* of a tick */
	__u8 reason;	 /* OFF_* */
	bool holds_gil, collecting;
};
