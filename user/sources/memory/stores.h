/* SPDX-License-Identifier: MIT */
/*
 * Which stacks add items to the containers that grow most, by a watchpoint on the length of each in
 * turn. It stands in for the allocating stack where a leak is too slow for spots, or fills memory
 * that the allocator had already.
 */
#pragma once

#include "python/live/census.h"
#include "sources/memory/votes.h"
#include "sources/memory/watching.h"

struct store {
	char *holder;
	u64 length_at; /* 0 unless it is among the biggest now */
	struct votes votes;
};

/* Of one image. Zeroed, it has none. */
struct stores {
	VEC(struct store) all;
	struct watchpoint_set *set;

	/* Of the one whose turn it is. */
	size_t current;
	u64 address, length, since_ns;
	u32 writes;
};

/* Takes its containers from a census. Sorts the groups. */
void stores__choose(struct stores *stores, struct novelties *novelties);

void stores__note_write(struct stores *stores, const struct spot_record *record, stack_ref stack);
int stores__tend(struct stores *stores, struct watching *watching, u64 now);

/* NULL if none was seen. */
const struct votes *stores__of(const struct stores *stores, const char *holder);

void stores__free(struct stores *stores);
