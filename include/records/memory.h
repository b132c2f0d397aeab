/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Pages that processes get, use again, and give back. */
#pragma once

#include "record.h"

/* A run is the pages that one stack has got within one window of addresses. */
#define WINDOW_PAGES 64

/* The map of owners has an entry for so many physical pages. */
#define GROUP_PAGES 64

#define SIGNATURE_LIFE_NS (1 << 27)

struct signed_record {
	struct record head;
	__u64 signature; /* of the stack, which comes with its first use */
};

struct page_run_record {
	struct signed_record where;
	__u64 address; /* of its first page; 0 if that came without a fault */
	__u32 run;
};

/* The kernel freed them for reasons of its own, so their content may live on in other pages. */
#define PAGES_MAYBE_MOVED 1

/* Of no thread. detail: PAGES_MAYBE_MOVED, or 0. */
struct page_count_record {
	struct record head;
	__u32 run;
	__s32 pages; /* that it has gained */
};

/* By the garbage collector, which writes to the objects of others. It has no stack. */
#define SPOT_COLLECTED 1

/* A watched word was written. detail: SPOT_COLLECTED, or 0. */
struct spot_record {
	struct signed_record where;
	__u64 address, value;
};

/* The process is held before it clears its modules. */
struct finalize_record {
	struct record head;
	__u32 ticket;
};
