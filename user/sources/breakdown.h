/* SPDX-License-Identifier: MIT */
/* A watched call that is under way, and where its time goes. */
#pragma once

#include "python/live/live.h"
#include "records/watch.h"
#include "sources/source.h"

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

/* A thread. Calls are named by their keys, since they may be gone. */
struct watcher {
	function_ref last_taken; /* whose watchpoint it has last hit */
	VEC(struct watch_object_record) objects;
	VEC(u64) arriving,
		running;   /* the calls of a glimpse that is not complete; of the last one */
	struct share wait; /* that they are in since `waiting_since`, unless that is 0 */
	u64 waiting_since;
};

void breakdown__add(struct open_call *call, struct share share);

/* Hands a call that has ended to the command. */
int breakdown__report(struct source_state *self, struct open_call *call, u64 end_ns,
		      enum return_how how);
