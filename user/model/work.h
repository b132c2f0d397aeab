/* SPDX-License-Identifier: MIT */
/*
 * Tells what did work from what only waited for some, which is how text is ranked.
 *
 * A library works for the innermost own function on the stack, waits included: those of a query or
 * a download. But own code that only started a loop, a server or a pool is not what those then work
 * for. Time off the CPU that is for no own function is parked. All other time is work.
 */
#pragma once

#include "model/profile.h"

struct function_work {
	u64 work_ns; /* self time less parked time, and that of the libraries which worked for it */
	u64 parked_ns;
	struct net_time net; /* of the work */
};

struct work {
	struct function_work *functions; /* one for each of the catalog */
	u64 total_ns;
};

/* In an unfolded profile, a library's time stays its own. */
struct work work__by_function(const struct profile *profile);

static inline void work__free(struct work *work)
{
	free(work->functions);
}

/* For each node, its total time less what was parked. The caller frees it. */
u64 *work__by_node(const struct profile *profile);
