/* SPDX-License-Identifier: MIT */
/* What `mem` prints: the stacks that held memory at the peak, the biggest first. */
#pragma once

#include "model/ledger.h"
#include "model/sink.h"
#include "view/output.h"

/*
 * Keeps `ledger`, and prints it at each request and at the end. Text has at most `limit` rows; JSON
 * has all unless it is given. Freeing the sink empties the ledger.
 */
struct sink *memory_view__new(struct catalog *catalog, struct ledger *ledger, size_t limit,
			      struct output *out);
