/* SPDX-License-Identifier: MIT */
/*
 * The calls of watched functions that are under way, each known by its frame, and the account of
 * those that could not be timed.
 */
#pragma once

#include "sources/watch/breakdown.h"
#include "sources/watch/watchlist.h"

/* From call probes. */
int timed_calls__decode_begin(struct source_state *self, const struct record *record, size_t size);
int timed_calls__decode_end(struct source_state *self, const struct record *record, size_t size);

/* NULL if the frame's call began unseen, or is over. */
struct open_call *timed_calls__find(struct source_state *self, u32 image, u64 frame);
struct open_call *timed_calls__by_key(struct source_state *self, u64 key);

/* Takes a copy of the call, and gives it its key. */
int timed_calls__open(struct source_state *self, struct watchlist *list, u64 frame,
		      const struct open_call *call);

/* Both free the call. The second is for one whose end was missed, or will be. */
int timed_calls__close(struct source_state *self, struct open_call *call, u64 end_ns,
		       enum return_how how);
int timed_calls__give_up(struct source_state *self, struct open_call *call);

/* Gives up those of one thread, or with `tid` 0 all that watchpoints saw begin. */
int timed_calls__abandon(struct source_state *self, u32 image, u32 tid);

/* As a source's `lifted`. The calls in a gap are estimated from those just before it. */
int timed_calls__lifted(struct source_state *self, struct known_image *image,
			const struct burst *burst, u64 now);

/* Reports the calls of a process that have not ended. */
int timed_calls__finish(struct source_state *self, struct watchlist *list, u64 now);

/* Takes the source's own state. */
void timed_calls__release(void *state);
