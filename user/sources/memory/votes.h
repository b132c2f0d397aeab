/* SPDX-License-Identifier: MIT */
/* Weights by stack. Zeroed, there are none. */
#pragma once

#include "base/hashmap.h"
#include "model/catalog.h"

struct votes {
	struct hashmap by_stack;
	u64 total;
};

static inline void votes__add(struct votes *votes, stack_ref stack, u64 weight)
{
	hashmap__slot(&votes->by_stack, stack)->value += weight;
	votes->total += weight;
}

static inline void votes__free(struct votes *votes)
{
	hashmap__drop(&votes->by_stack);
}
