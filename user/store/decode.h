/* SPDX-License-Identifier: MIT */
/*
 * Turns the payloads of chunks back into names and events. Nothing in them is trusted: what comes
 * out keeps every promise that model/event.h makes about a single event.
 */
#pragma once

#include "base/reader.h"
#include "model/event.h"
#include "store/chunk.h"

/* From a file's numbers to the catalog's. Set `catalog`; the rest starts zeroed. */
struct name_table {
	struct catalog *catalog;
	VEC(u32) functions, stacks;
	u64 cost; /* about the memory that these names take */
};

int name_table__load(struct name_table *names, const struct chunk *chunk);
void name_table__free(struct name_table *names);

struct decoder {
	const struct name_table *names;
	struct reader times, records;
	u64 ts, last_ts;
	u32 pid, tid;
	u32 unknown; /* events of kinds that this version does not know */
	VEC(char *) lists;
	struct event blank; /* to copy it is several times as fast as the compiler's clearing */
};

/*
 * Without `names`, functions and stacks keep the file's numbers. Strings point into the chunk, and
 * lists last as long as the decoder.
 */
struct decoder decoder__of(const struct chunk *chunk, const struct name_table *names);
void decoder__free(struct decoder *decoder);

/* Returns 1 with an event, 0 at the end of the chunk, or -E_DAMAGED. */
int decoder__next(struct decoder *decoder, struct event *event);
