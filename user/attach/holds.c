// SPDX-License-Identifier: MIT
#include "attach/holds.h"

#include "notification.h"

/* A later ticket may have overwritten this one's mark. */
bool holds__keep(const struct tracees *tracees, const struct start *start)
{
	u32 given_up =
		__atomic_load_n(&tracees->programs->bpf->bss->given_up[start->ticket % NR_TICKETS],
				__ATOMIC_SEQ_CST);

	return start->ticket && start->ns > tracees->continued_ns &&
	       (!given_up || (s32)(given_up - start->ticket) < 0);
}

void holds__release(struct tracees *tracees, u32 ticket)
{
	if (ticket)
		__atomic_store_n(&tracees->programs->bpf->bss->released[ticket % NR_TICKETS],
				 ticket, __ATOMIC_SEQ_CST);
}
