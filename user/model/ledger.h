/* SPDX-License-Identifier: MIT */
/*
 * The memory that each stack holds: now, and when the sum of all was highest. Where the capture
 * looks for growth, that takes the peak's place. Zeroed, it is empty.
 */
#pragma once

#include "model/event.h"
#include "model/profile.h"

struct ledger_entry {
	u64 held;
	u64 held_at_peak; /* valid only if it has changed since the peak */
	u64 peak;	  /* the number of that peak */
};

struct holding {
	stack_ref stack;
	struct growth_event what; /* its texts are the catalog's */
};

typedef VEC(struct holding) holding_list;

struct ledger {
	VEC(struct ledger_entry) by_stack;
	u64 total;
	u64 peak_bytes, peak_ts;
	u64 peaks; /* how often there has been a new one */

	bool of_growth;
	holding_list growth;
};

/* Takes any event, in constant time. A stack frees no more than it holds. */
void ledger__add(struct ledger *ledger, struct catalog *catalog, const struct event *event);

/* Appends what is to be reported. */
void ledger__list(const struct ledger *ledger, holding_list *holdings);

/* The same as a sampled profile, in which a sample is a byte. */
struct profile *ledger__profile(const struct ledger *ledger, struct catalog *catalog, bool by_line);

static inline void ledger__free(struct ledger *ledger)
{
	vec__free(&ledger->by_stack);
	vec__free(&ledger->growth);
}
