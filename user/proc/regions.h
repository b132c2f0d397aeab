/* SPDX-License-Identifier: MIT */
/* Where a process can keep data of its own: its private, writable mappings. */
#pragma once

#include "base/vec.h"

struct region {
	u64 start, end;
	bool anonymous;
};

typedef VEC(struct region) region_list;

/* In order of address, with like neighbours joined. */
int regions__read(u32 tid, region_list *regions);

/* The one that holds all of these bytes, or NULL. */
const struct region *regions__find(const region_list *regions, u64 address, u64 size);
