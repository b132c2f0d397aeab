/* SPDX-License-Identifier: MIT */
/* A chunk of events and the names that are new in it, compressed in memory. Threads may share one.
 */
#pragma once

#include <stdatomic.h>

#include "store/chunk.h"

struct block {
	atomic_uint users;
	bool opens_segment; /* so names count from 1 again */
	bool is_checkpoint;
	struct chunk_header header; /* of the events, but `stored_size` is of all */
	u32 names_size;
	char stored[];
};

/* The payload of `events` gets the names appended. */
struct block *block__new(ZSTD_CCtx *zstd, struct chunk *events, const struct strbuf *names);

/* Both payloads point into `room`. */
int block__unpack(const struct block *block, struct strbuf *room, struct chunk *names,
		  struct chunk *events);

static inline size_t block__size(const struct block *block)
{
	return sizeof(*block) + block->header.stored_size;
}

static inline struct block *block__get(struct block *block)
{
	block->users++;
	return block;
}

static inline void block__put(struct block *block)
{
	if (!--block->users)
		free(block);
}
