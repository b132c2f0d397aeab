/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Fatal signals. */
#pragma once

#include "record.h"

/* Where a thread was when it got a signal. */
struct signal_site {
	__u64 pc, stack_pointer;
	__u64 address; /* that it faulted at */
	__u32 signal;
};

enum crash_detail {
	CRASH_SIGNAL,
	CRASH_OUT_OF_MEMORY,
	CRASH_BYSTANDER, /* a thread that dies with the one that crashed */
};

/* detail: an enum crash_detail. */
struct crash_record {
	struct record head;
	struct signal_site fatal;
	struct signal_site caught; /* the same signal, given to a handler earlier; or zeroes */
};
