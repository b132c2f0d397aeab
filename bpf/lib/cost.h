/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Counts a thread's traps, and tells user space now and then, so that nobody has to poll. */
#pragma once

#include "lib/process.h"

#define MANY_HITS 8192 /* some milliseconds' worth */
#define FEW_HITS  256  /* fewer are not worth a notice when the thread exits */

static __always_inline void cost__report(struct thread *thread)
{
	struct notice notice = { .who = thread->who, .kind = NOTICE_COST };

	notice.hits = thread->hits;
	notice.stepped = thread->stepped;
	thread->hits = thread->stepped = 0;
	notice__send(&notice);
}

static __always_inline void cost__count(struct thread *thread, union cookie cookie)
{
	thread->stepped += cookie.stepped;
	if (++thread->hits >= MANY_HITS)
		cost__report(thread);
}
