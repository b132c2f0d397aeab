/* SPDX-License-Identifier: MIT */
/*
 * The open frames of each strand and the strands of each thread, as one point of a pipeline sees
 * them: filters change what is open, so each sink that needs them keeps its own.
 *
 * Most sinks pass every paired event to strands__track() and then look. One with state of its own
 * for each frame or thread puts `struct open_frame` or `struct thread` first in a larger struct.
 */
#pragma once

#include <sys/queue.h>

#include "model/event.h"

struct open_frame {
	function_ref function;
	u8 flags;
	u64 start_ns;
};

struct strand {
	u32 id;
	u32 depth;   /* the number of open frames */
	u64 seen_ns; /* for the owner to set */
	struct thread *thread;
	TAILQ_ENTRY(strand) link;
	char *frames;
	size_t frame_size, cap;
};

struct thread {
	u32 pid, tid;
	struct strand *current; /* of its last call or return; NULL before the first */
	TAILQ_HEAD(strand_list, strand) strands; /* the current one is last */
	TAILQ_ENTRY(thread) link;
};

struct strands {
	TAILQ_HEAD(, thread) threads;
	struct hashmap by_id, by_tid;
	struct strand *last;
	size_t frame_size, thread_size;
};

/* A size of 0 means the plain struct. `strands` must not move afterwards. */
void strands__init(struct strands *strands, size_t frame_size, size_t thread_size);
void strands__free(struct strands *strands);

/* Opens a frame for a call, closes one for a return, and forgets threads that end. */
void strands__track(struct strands *strands, const struct event *event);

/* The event's thread; a new one is zeroed. */
struct thread *strands__thread(struct strands *strands, const struct event *event);

/* The strand that the thread is running, or NULL. */
struct strand *strands__current(const struct strands *strands, u32 tid);

/* Where an event happened: its own stack, or else the open frames of its thread. */
stack_ref strands__stack(const struct strands *strands, struct catalog *catalog,
			 const struct event *event);

/*
 * Forgets the threads that an EVENT_EXIT, EVENT_EXEC or EVENT_END ends; other events end none.
 * Each is first passed to `last_look`, if given, whose first error is returned.
 */
int strands__end(struct strands *strands, const struct event *event,
		 int (*last_look)(void *context, struct thread *thread), void *context);

/* The two halves of strands__enter(). */
struct strand *strands__switch(struct strands *strands, const struct event *event);

static inline bool strand__is_running(const struct strand *strand, const struct event *event)
{
	return strand && strand->id == event->call.strand && strand->thread->tid == event->tid &&
	       strand->thread->pid == event->pid;
}

/* The strand of a call or return, which becomes its thread's current one. */
static inline struct strand *strands__enter(struct strands *strands, const struct event *event)
{
	if (strand__is_running(strands->last, event))
		return strands->last;
	return strands__switch(strands, event);
}

/* Frames move when one is pushed. */
static inline void *strand__frame(const struct strand *strand, u32 depth)
{
	return strand->frames + depth * strand->frame_size;
}

/* The innermost frame; NULL if there is none, or no strand. */
static inline void *strand__top(const struct strand *strand)
{
	return strand && strand->depth ? strand__frame(strand, strand->depth - 1) : NULL;
}

/* Opens the call's frame. What follows its `struct open_frame` is for the caller to set. */
static inline void *strand__push(struct strand *strand, const struct event *event)
{
	struct open_frame *frame;

	if (strand->depth == strand->cap)
		strand->frames = vec__grow(strand->frames, &strand->cap, strand->cap + 1,
					   strand->frame_size);
	frame = strand__frame(strand, strand->depth++);
	frame->function = event->call.function;
	frame->flags = event->call.flags;
	frame->start_ns = call__start_ns(event);
	return frame;
}

/* Closes the innermost frame and returns it, valid until the next push; NULL if there is none. */
static inline void *strand__pop(struct strand *strand)
{
	return strand->depth ? strand__frame(strand, --strand->depth) : NULL;
}
