/* SPDX-License-Identifier: MIT */
/* A watched call that is under way, and where its time goes. */
#pragma once

#include "sources/values/picker.h"

/* Where a coroutine was suspended. The stack begins with the watched function. */
struct await_sample {
	u64 read_ns, weight_ns;
	stack_ref stack;
};

struct open_call {
	u64 key;
	struct who who;
	function_ref function;
	u64 start_ns;
	bool probed;	  /* a call probe saw it begin */
	bool may_suspend; /* it is a coroutine or a generator, or a greenlet has left it */

	/* As a watchpoint saw it begin. */
	u64 caller;
	s32 offset;   /* of the caller's instruction */
	bool awaited; /* by that */
	bool raised;  /* an exception has been in it since */
	bool may_end_unseen;

	u64 seen_ns; /* when it was last known to run; 0 if it never was */
	u64 root;    /* the outermost frame then */
	bool missed; /* it was found off its stack since, freeing its locals or having ended */
	VEC(struct share) shares;
	u64 frame;
	u64 looked_ns; /* when that was last read from outside */
	u64 over_ns;   /* since when it has been found to outlive the call, or 0 */
	VEC(struct await_sample) awaits;
	struct kept_values *arguments, *results; /* or NULL */
};

/* A thread. Calls are named by their keys, since they may be gone. */
struct watcher {
	VEC(u64) arriving,
		running;   /* the calls of a glimpse that is not complete; of the last one */
	struct share wait; /* that they are in since `waiting_since`, unless that is 0 */
	u64 waiting_since;
};

void breakdown__add(struct catalog *catalog, struct open_call *call, struct share share);

/* Hands a call that has ended to the command. */
int breakdown__report(struct source_state *self, struct open_call *call, u64 end_ns,
		      enum return_how how, struct picker pickers[2]);
