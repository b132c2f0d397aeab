/* SPDX-License-Identifier: MIT */
/*
 * What the ticks and context switches inside a watched call show: that it is really running, its
 * arguments, and where its time goes. All of that is kept with the call, and dropped if it is
 * quick.
 */
#pragma once

#include "python/live/remote.h"
#include "sources/timed_calls.h"

/* A thread. Calls are named by their keys, since they may be gone. */
struct watcher {
	function_ref last_taken; /* whose watchpoint it has last hit */

	/* private */
	VEC(struct watch_object_record) objects;
	VEC(u64) arriving,
		running;   /* the calls of a glimpse that is not complete; of the last one */
	struct share wait; /* that they are in since `waiting_since`, unless that is 0 */
	u64 waiting_since;
};

struct watcher *watch_samples__watcher(struct stream *stream, u32 tid);

int watch_samples__decode_object(struct stream *stream, const struct record *record, size_t size);
int watch_samples__decode_frame(struct stream *stream, const struct record *record, size_t size);
int watch_samples__decode_seen(struct stream *stream, const struct record *record, size_t size);

/* The thread has dropped a reference to the function, and it may have been a traceback's. */
void watch_samples__released(struct stream *stream, u32 tid, function_ref function, u64 now);

/* Hands a call that has ended to the command. */
int watch_samples__report(struct stream *stream, struct open_call *call, u64 end_ns,
			  enum return_how how);

void watch_samples__forget_thread(struct stream *stream, u32 tid);
void watch_samples__free(struct stream *stream);
