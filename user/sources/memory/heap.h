/* SPDX-License-Identifier: MIT */
/* All that is known of the memory of one image. */
#pragma once

#include "sources/memory/spots.h"
#include "sources/memory/stores.h"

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
