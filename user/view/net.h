/* SPDX-License-Identifier: MIT */
/* Net times in tables: the estimates of what calls take without the tracer. */
#pragma once

#include "model/profile.h"
#include "view/table.h"

/* For JSON alone, since text has the estimates in place of the measured times. */
#define NET_COLUMN(key) key, NULL, COLUMN_TIME, COLUMN_ESTIMATE

static inline union cell cell__net(const struct profile *profile, struct net_time net)
{
	return cell__estimate(net.total_ns,
			      profile->times == TIMES_MEASURED || net_time__is_vague(net));
}

/* If the profile's times are the net ones, has the table show them as estimates. */
void net__mark_estimates(struct table *table, const struct profile *profile);

/* Prints a line that says so, and flushes. */
int net__explain(const struct profile *profile, struct output *out);
