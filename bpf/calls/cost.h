/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Counts a thread's traps, and tells user space now and then, so that nobody has to poll. */
#pragma once

#include "core/process.h"
#include "shadow_state.h"

#define MANY_HITS 8192 /* some milliseconds' worth */
#define FEW_HITS  256  /* fewer are not worth a notification when the thread exits */

static __always_inline void cost__report(struct shadow *shadow)
{
	struct notification notification = { .who = shadow->thread.who, .kind = NOTIFICATION_COST };

	notification.hits = shadow->hits;
	notification.stepped = shadow->stepped;
	shadow->hits = shadow->stepped = 0;
	notification__send(&notification);
}

static __always_inline void cost__count(struct shadow *shadow, union cookie cookie)
{
	shadow->stepped += cookie.stepped;
	if (++shadow->hits >= MANY_HITS)
		cost__report(shadow);
}
