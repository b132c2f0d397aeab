/* SPDX-License-Identifier: MIT */
/* The memory that each stack holds: now, and when the sum of all was highest. Zeroed, it is empty.
 */
#pragma once

#include "model/profile.h"

struct ledger_entry {
	u64 held;
	u64 held_at_peak; /* valid only if it has changed since the peak */
	u64 peak;	  /* the number of that peak */
};

struct ledger {
	VEC(struct ledger_entry) by_stack;
	u64 total;
	u64 peak_bytes, peak_ts;
	u64 peaks; /* how often there has been a new one */
};

/* Takes constant time, also when it makes a new peak. A stack frees no more than it holds. */
void ledger__change(struct ledger *ledger, stack_ref stack, s64 bytes, u64 ts);

u64 ledger__at_peak(const struct ledger *ledger, stack_ref stack);

/* The peak as a sampled profile, in which a sample is a byte. */
struct profile *ledger__profile(const struct ledger *ledger, struct catalog *catalog, bool by_line);

static inline void ledger__free(struct ledger *ledger)
{
	vec__free(&ledger->by_stack);
}
