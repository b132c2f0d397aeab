/* SPDX-License-Identifier: MIT */
/* A stretch of a history on its way to a file. It needs nothing else, so any thread can write it.
 */
#pragma once

#include "base/vec.h"
#include "store/block.h"

struct excerpt {
	VEC(struct block *) blocks; /* from the start of a segment */
	u64 from_ts, to_ts;
	u64 unix_offset_ns; /* from those times to the wall clock */
	char *shortfall;    /* a note for the reader, or NULL */
};

/* Writes it as a whole recording. That can be done once: the blocks are let go meanwhile. */
int excerpt__write(struct excerpt *excerpt, int fd);

void excerpt__free(struct excerpt *excerpt);
