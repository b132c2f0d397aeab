/* SPDX-License-Identifier: MIT */
/* What is counted of some processes' events, for the metrics. Zeroed, it is empty. */
#pragma once

#include "model/event.h"

#define NR_BOUNDS 18

/* The upper bounds of a histogram's buckets, from 100 us to a minute. */
extern const u64 bucket_bounds[NR_BOUNDS];

struct buckets {
	u64 counts[NR_BOUNDS + 1]; /* not cumulative; the last has no bound */
	u64 sum_ns;
};

struct call_totals {
	struct buckets durations;
	u64 exceptions, untimed;
};

struct totals {
	u64 cpu_ns, collecting_ns, wait_ns[NR_WAIT_REASONS];
	u64 crashes;
	struct buckets collections, stalls;
	struct intern functions;       /* their names */
	VEC(struct call_totals) calls; /* of each of those */
};

/* A new function takes one of `room`. Without any, it counts as "other". */
void totals__add(struct totals *totals, const struct catalog *catalog, const struct event *event,
		 s64 *room);

void totals__free(struct totals *totals);
