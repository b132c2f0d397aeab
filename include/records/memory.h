/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Pages that a process gets and gives back. */
#pragma once

#include "record.h"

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
