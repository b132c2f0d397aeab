/* SPDX-License-Identifier: MIT */
/*
 * The stage that pairs calls with returns. Whatever its source lost, downstream of it:
 *
 *  - every call has exactly one return, properly nested in its call stack, before the EVENT_EXIT,
 *    EVENT_EXEC or EVENT_END that ends its thread;
 *  - `depth` is the number of frames open around the call;
 *  - a return has its call's function and flags, and `ts - duration_ns` is when the call began;
 *    for a context frame, when it was first seen.
 *
 * A return with HOW_UNKNOWN has only a lower bound for a duration; see call__seen_ns().
 * To know a thread's open frames, a sink feeds the stream to a `struct call_stacks` of its own.
 */
#pragma once

#include "model/sink.h"

struct sink *pairing__new(struct sink *next);

/* Closes every open call as of `ts`, like EVENT_END. */
int pairing__close_all(struct sink *sink, u64 ts);

/* For how long a call that returns here is known to have run. */
static inline u64 call__seen_ns(const struct call_event *call)
{
	return call->duration_ns - call->unseen_ns;
}

/* The length of the call that this return ends; 0 unless both its start and its end were seen. */
static inline u64 call__whole_ns(const struct call_event *call)
{
	if (call->flags & CALL_CONTEXT || call->how == HOW_UNKNOWN || call->how == HOW_YIELD)
		return 0;
	return call->flags & CALL_RESUME ? call->whole_ns : call->duration_ns;
}
