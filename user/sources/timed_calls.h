/* SPDX-License-Identifier: MIT */
/*
 * Puts the calls of watched functions together.
 *
 * A call probe says which frame begins or ends. A watchpoint says only that a reference to the code
 * was taken or dropped, while the caller's frame is on top. So two hits are a call if they find
 * the same frame there, at the same instruction; of a coroutine, if the frame that made it awaits
 * it.
 */
#pragma once

#include "records/watch.h"
#include "sources/breakdown.h"
#include "sources/watchlist.h"

int timed_calls__decode_hit(struct source_state *self, const struct record *record, size_t size);
int timed_calls__decode_begin(struct source_state *self, const struct record *record, size_t size);
int timed_calls__decode_end(struct source_state *self, const struct record *record, size_t size);

/* The call that a frame on the stack belongs to; NULL if it began unseen. */
struct open_call *timed_calls__find(struct source_state *self,
				    const struct watch_frame_record *frame);

/* For a call that is found to be over: an exception has left it, and its traceback keeps the code.
 */
int timed_calls__close_late(struct source_state *self, struct open_call *call);

/* For when the ends of calls will not be seen: of one thread, or with `tid` 0 of all watchpoints.
 */
int timed_calls__abandon(struct source_state *self, u32 image, u32 tid);

/* Reports the calls of an image, or of all if that is 0, that have not ended. */
int timed_calls__finish(struct source_state *self, u32 image, u64 now);

/* The source's own state maps keys to open calls. */
void timed_calls__release(void *state);
