/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Counts a thread's traps, and tells user space now and then, so that nobody has to poll. */
#pragma once

#include "core/process.h"

#define MANY_HITS 8192 /* some milliseconds' worth */
#define FEW_HITS  256  /* fewer are not worth a notification when the thread exits */

static __always_inline void cost__report(struct thread *thread)
{
	struct notification notification = { .who = thread->who, .kind = NOTIFICATION_COST };

	notification.hits = thread->hits;
	notification.stepped = thread->stepped;
	thread->hits = thread->stepped = 0;
	notification__send(&notification);
}

static __always_inline void cost__count(struct thread *thread, union cookie cookie)
{
	thread->stepped += cookie.stepped;
	if (++thread->hits >= MANY_HITS)
		cost__report(thread);
}
