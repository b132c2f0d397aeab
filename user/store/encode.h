/* SPDX-License-Identifier: MIT */
/* Turns events and names into the payloads of chunks. */
#pragma once

#include "model/event.h"
#include "store/chunk.h"

/*
 * Gathers one chunk's events. Times are kept apart from the records: they are noise, and would
 * break up the long repeats that make the records compress to almost nothing. Zeroed, it is empty.
 */
struct encoder {
	struct strbuf times, records;
	u64 first_ts, last_ts;
	u32 events;
	u32 pid, tid;
};

void encoder__put(struct encoder *encoder, const struct event *event);

/* Moves what was gathered into an empty chunk of that kind. */
void encoder__seal(struct encoder *encoder, enum chunk_kind kind, struct chunk *chunk);
void encoder__free(struct encoder *encoder);

/* Each appends one record to the payload of a chunk of names. */
void encode__function(struct strbuf *out, const struct function *function);
void encode__stack(struct strbuf *out, struct stack stack);
