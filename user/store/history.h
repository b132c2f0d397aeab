/* SPDX-License-Identifier: MIT */
/*
 * The last stretch of a stream of paired events, compressed in memory.
 *
 * It is a queue of segments. Each begins with a checkpoint and has its own names, so the oldest can
 * be dropped, and what is left is still all that a recording needs.
 */
#pragma once

#include "model/event.h"
#include "store/excerpt.h"

struct history;

/* It is to hold about `span_ns`. Neither it nor the file of an excerpt outgrows `max_size`. */
struct history *history__new(struct catalog *catalog, u64 span_ns, u64 max_size);
void history__free(struct history *history);

void history__add(struct history *history, const struct event *event);

/* The stream has come up to `now`, and what precedes `wanted_ts` may go. */
void history__advance(struct history *history, u64 now, u64 wanted_ts);

/* How far back it can reach: its span, or less if `max_size` has cut into that. */
u64 history__reach_ns(const struct history *history);

/* What it has from `from_ts` on. It says so if `max_size` has cut into that. */
struct excerpt history__excerpt(struct history *history, u64 from_ts);

/* For catalog__rotate(). */
void history__keep(const struct history *history);
