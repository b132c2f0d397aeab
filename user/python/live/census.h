/* SPDX-License-Identifier: MIT */
/*
 * Goes through the objects that a process can reach from its modules and its running frames, while
 * it runs on. Of two censuses the second tells what is new, and by which global or attribute it is
 * kept. An object is known by its address.
 */
#pragma once

#include "base/hashmap.h"
#include "python/live/remote.h"

/* Zeroed, it has no objects. */
struct census {
	struct hashmap global, local; /* bitmaps of addresses; the second where only frames lead */
	struct hashmap sizes;	      /* of large blocks, which can grow where they are */
};

/* The new blocks of one type and holder. */
struct census_group {
	u32 holder_id; /* the same for groups with the same holder */
	char *holder, *type;
	u64 length_at; /* the address of the length of a container that has them as items, or 0 */
	u64 count, bytes; /* a block of an old object adds only to the bytes */
};

struct new_block {
	u64 start, end;
	u64 content; /* what lies before that is also written by others than its maker */
	u32 group;
};

struct novelties {
	void (*found)(struct novelties *self, struct remote *remote,
		      const struct new_block *block); /* or NULL */
	VEC(struct census_group) groups;
};

int census__take(const struct py_process *process, struct census *census);
int census__compare(const struct py_process *process, const struct census *before,
		    struct novelties *novelties);

void census__free(struct census *census);
void novelties__free(struct novelties *novelties);
