/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The turns of event loops. */
#pragma once

#include "record.h"

/* A turn of an event loop lasts from one poll to the next. detail: AT_*. */
struct turn_record {
	struct record head;
	__u64 start_ns;
	__u64 task;	 /* its outermost frame; 0 in the loop's own code and in a plain callback */
	__u64 weight_ns; /* of a tick */
};
