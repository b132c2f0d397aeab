/* SPDX-License-Identifier: MIT */
/* Knows the event loops by their stacks: which poll is a loop's own, and what runs inside one. */
#pragma once

#include "model/catalog.h"

enum loop_kind {
	LOOP_NONE,
	LOOP_PYTHON,	/* asyncio's or trio's, which is a frame */
	LOOP_NATIVE,	/* uvloop or the like, which runs while its caller stays at one line */
	LOOP_GREENLETS, /* gevent's hub, which every greenlet of its thread keeps waiting */
};

struct loop {
	enum loop_kind kind;
	stack_ref stack;
	u32 depth;     /* so many Python frames of that lead to the loop */
	bool doubtful; /* it may as well be a blocking call that uses epoll */
};

enum loop_place {
	PLACE_OUTSIDE,
	PLACE_INSIDE,
	PLACE_ASIDE,	     /* in a chain of frames that does not say: a greenlet's, or none */
	PLACE_MAIN_GREENLET, /* which is also where the program is before its hub first runs */
};

/* What is known from outside of a thread that has not been seen to poll. */
enum loop_signs {
	SIGN_ASYNCIO = 1 << 0, /* asyncio has a running loop for it */
	SIGN_GEVENT = 1 << 1,  /* it is the main thread of a process that uses gevent */
};

/*
 * Each returns a loop of the kind LOOP_NONE if there is none: the one whose own poll this is, in a
 * thread that last polled in `last`; the one being made here; the one that a stack is inside.
 */
struct loop loop__polling(const struct catalog *catalog, stack_ref stack, bool may_be_native,
			  const struct loop *last);
struct loop loop__created(const struct catalog *catalog, stack_ref stack);
struct loop loop__around(const struct catalog *catalog, stack_ref stack, enum loop_signs signs);

enum loop_place loop__place(const struct catalog *catalog, const struct loop *loop,
			    stack_ref stack);

/* What a loop has called. Each function is 0 if the stack ends in the loop's own code. */
struct callee {
	function_ref entry;
	function_ref outermost, innermost; /* of the user's own, if there are any */
	bool is_greenlet;
};

struct callee loop__callee(const struct catalog *catalog, const struct loop *loop, stack_ref stack);
