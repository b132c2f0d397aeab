/* SPDX-License-Identifier: MIT */
/*
 * What an image has allocated since a census, and still holds. A second census gives the sizes and
 * holders of Python objects; the spots and the runs in which they lie give their stacks. Pages
 * beyond what those objects take are someone else's, such as a C library's.
 */
#pragma once

#include "sources/memory/spots.h"
#include "sources/memory/stores.h"

/* All that is known of the memory of one image. */
struct heap {
	struct watching watching;
	struct spots spots;
	run_list runs; /* those with pages, as last listed */

	/* For growth. */
	struct census before;
	struct stores stores;
	u64 next_census_ns;
	bool surveyed; /* for the last time, or it cannot be */
};

typedef VEC(struct event *) event_list;

/* Appends copies of EVENT_GROWTH. Sorts the heap's runs, and the spots. */
int growth__measure(struct heap *heap, spot_list *spots, event_list *events);
