/* SPDX-License-Identifier: MIT */
/* The event stream as a capture makes it, and what all sources need to know to add to it. */
#pragma once

#include "decode/natives.h"
#include "decode/spaces.h"
#include "model/sink.h"
#include "native/kernel.h"
#include "record.h"

/* For asserting that an enum of the records has the values of one of the events. */
#define SAME(a, b) ((int)(a) == (int)(b))

struct stream {
	struct catalog *catalog;
	struct sink *sink;
	u64 now;		 /* of the last event */
	struct pricing pricing;	 /* for EVENT_START */
	struct profile *pending; /* aggregated calls, since the last snapshot */

	struct hashmap images;	  /* number -> struct known_image */
	struct known_image *last; /* the one that was looked up last */
	VEC(u32) gone;		  /* images that are retired, and yet to be freed */
	struct hashmap namesakes; /* the bodies of the functions of one name and line, up to a 0 */
	u32 functions, survivors; /* that the images have: now, and after they last aged */
	u64 aged_ns;
	bool ageing; /* during that sweep */
	struct natives natives;
	struct spaces spaces;
	struct kernel_names kernel_names;

	/* The parts that have come ahead of a thread's next event. */
	struct hashmap stacks, native_stacks; /* by tid and level */
	struct hashmap labels;		      /* by tid */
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

/* Says that something fell short, once more. */
static inline int stream__note(struct stream *stream, const struct who *who, const char *cause)
{
	return stream__push(
		stream, &(struct event){ EVENT_NOTE, who->pid, who->tid, .loss = { 1, cause } });
}
