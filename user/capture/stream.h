/* SPDX-License-Identifier: MIT */
/*
 * Turns records and messages into the event stream. This header is the state that the decoders
 * share; each kind of record has its decoder in the table in stream.c.
 */
#pragma once

#include "attach/mailbox.h"
#include "decode/spaces.h"
#include "kernel/programs.h"
#include "kernel/rings.h"
#include "native/kernel.h"

/* For asserting that an enum of the records has the values of one of the events. */
#define SAME(a, b) ((int)(a) == (int)(b))

struct stream {
	const struct capture_opts *opts;
	struct programs *programs;
	struct catalog *catalog;
	struct sink *sink;
	struct follower *follower;
	u64 now;  /* of the last event */
	u64 lost; /* events whose loss has been reported */

	struct hashmap images;	      /* number -> struct known_image */
	struct known_image *last;     /* the one that was looked up last */
	struct hashmap stacks;	      /* tid and level -> a stack that is arriving */
	struct hashmap native_stacks; /* the same, for its native part */
	struct spaces spaces;
	struct kernel_names kernel_names;
	struct hashmap idlers;	       /* tid -> struct idler */
	struct hashmap initial_stacks; /* tid -> struct initial stack */
	struct hashmap labels;	       /* tid -> text */
	struct hashmap gil_waits;      /* tid -> struct gil_wait */
	struct hashmap spans;	       /* tid -> its innermost struct span */
	struct hashmap turns;	       /* tid -> struct turn */
	struct hashmap page_stacks[2]; /* by signature: the recent ones, and those before */
	u64 page_stacks_ns;	       /* when the recent ones began */
	struct hashmap watchlists;     /* image -> struct watchlist */
	struct hashmap watchers;       /* tid -> struct watcher */
	struct hashmap open_calls;     /* key -> struct open_call */
	VEC(u32) gone;		       /* images whose entries in the maps are yet to be freed */
	bool initial_stacks_waiting;
	u64 names_due_ns, names_resting_ns;
};

/* An event of the record's thread, at the record's time. */
static inline struct event event_for(enum event_kind kind, const struct record *record)
{
	return (struct event){ kind, record->who.pid, record->who.tid, .ts = record->ts };
}

/*
 * A thread can be preempted between reading the clock and writing its record. The later time is
 * then as true as the earlier, and keeps the stream in order.
 */
static inline int stream__push(struct stream *stream, struct event *event)
{
	stream->now = event->ts = MAX(event->ts, stream->now);
	return sink__push(stream->sink, event);
}

/* Pushes what has happened up to `limit`. Returns 1, or 0 if it had to stop short for now. */
int stream__drain(struct stream *stream, struct rings *rings, struct mailbox *mailbox, u64 limit);

void stream__free(struct stream *stream);
