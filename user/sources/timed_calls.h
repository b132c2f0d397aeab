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

#include "python/live/live.h"
#include "sources/watchlist.h"

struct open_call {
	u64 key;
	struct who who;
	function_ref function;
	u64 start_ns;
	bool probed;	  /* a call probe saw it begin */
	bool may_suspend; /* it is a coroutine or a generator, or a greenlet has left it */
	bool is_coroutine;
	s32 offset; /* of its caller's instruction */

	u64 seen_ns;	 /* when it was last known to run; 0 if it never was */
	u64 root;	 /* the outermost frame then */
	u64 missed_ns;	 /* when it was found off the stack, freeing its locals or having raised */
	u64 released_ns; /* when a reference that fits no call was first dropped, since it ran */
	VEC(struct share) shares;
	argument_list arguments;
	bool has_arguments;
};

int timed_calls__decode_hit(struct stream *stream, const struct record *record, size_t size);
int timed_calls__decode_begin(struct stream *stream, const struct record *record, size_t size);
int timed_calls__decode_end(struct stream *stream, const struct record *record, size_t size);

/* The call that a frame on the stack belongs to; NULL if it began unseen. */
struct open_call *timed_calls__find(struct stream *stream, const struct watch_frame_record *frame);

/* For a call that is found to be over: an exception has left it, and its traceback keeps the code.
 */
int timed_calls__close_late(struct stream *stream, struct open_call *call);

/* For when the ends of calls will not be seen: of one thread, or with `tid` 0 of all watchpoints.
 */
int timed_calls__abandon(struct stream *stream, u32 image, u32 tid);

/* Reports the calls of an image, or of all if that is 0, that have not ended. */
int timed_calls__finish(struct stream *stream, u32 image, u64 now);
void timed_calls__free(struct stream *stream);
