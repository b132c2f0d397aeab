/* SPDX-License-Identifier: MIT */
/* What `mem` prints: the stacks that held memory at the peak, the biggest first. */
#pragma once

#include "model/ledger.h"
#include "model/profile.h"
#include "view/output.h"

/* Text has at most `limit` rows; JSON has all unless it is given. */
int memory__print(const struct ledger *ledger, const struct catalog *catalog, u64 start_ts,
		  size_t limit, struct output *out);

/* The same as a tree, in which a sample is a byte. */
struct profile *memory__profile(const struct ledger *ledger, struct catalog *catalog);
