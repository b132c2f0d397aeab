/* SPDX-License-Identifier: MIT */
/* The file, peer or name that is sent ahead of an event, as valid text. */
#pragma once

#include "decode/stream.h"

void labels__decode(struct stream *stream, const struct record *record);

/* The last one that the thread has sent, for the caller to free; or NULL. */
static inline char *labels__take(struct stream *stream, u32 tid)
{
	return hashmap__remove(&stream->labels, tid);
}
