// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/cost.h"

__noinline int cost__report(struct shadow *shadow)
{
	struct notification notification = { .kind = NOTIFICATION_COST };

	if (!shadow)
		return -EINVAL;
	notification.who = shadow->thread.who;
	notification.cost = shadow->cost;
	shadow->cost = (struct probe_cost){};
	return notification__send(&notification);
}
