/* SPDX-License-Identifier: MIT */
/*
 * The open frames of each call stack and the call stacks of each thread, as one point of a pipeline
 * sees them: filters change what is open, so each sink that needs them keeps its own.
 *
 * Most sinks pass every paired event to call_stacks__track() and then look. One with state of its
 * own for each frame or thread puts `struct open_frame` or `struct open_thread` first in a larger
 * struct.
 */
#pragma once

#include <sys/queue.h>

#include "model/event.h"

struct open_frame {
	function_ref function;
	u8 flags;
	u64 start_ns;
};

struct open_stack {
	u32 id;
	u32 depth;   /* the number of open frames */
	u64 seen_ns; /* for the owner to set */
	struct open_thread *thread;
	TAILQ_ENTRY(open_stack) link;
	char *frames;
	size_t frame_size, cap;
};

struct open_thread {
	u32 pid, tid;
	struct open_stack *current; /* of its last call or return; NULL before the first */
	TAILQ_HEAD(call_stack_list, open_stack) call_stacks; /* the current one is last */
	TAILQ_ENTRY(open_thread) link;
};

struct call_stacks {
	TAILQ_HEAD(, open_thread) threads;
	struct hashmap by_id, by_tid;
	struct open_stack *last;
	size_t frame_size, thread_size;
};

/* A size of 0 means the plain struct. `call_stacks` must not move afterwards. */
void call_stacks__init(struct call_stacks *call_stacks, size_t frame_size, size_t thread_size);
void call_stacks__free(struct call_stacks *call_stacks);

/* Opens a frame for a call, closes one for a return, and forgets threads that end. */
void call_stacks__track(struct call_stacks *call_stacks, const struct event *event);

/* The event's thread; a new one is zeroed. */
struct open_thread *call_stacks__thread(struct call_stacks *call_stacks, const struct event *event);

/* The call stack that the thread is running, or NULL. */
struct open_stack *call_stacks__current(const struct call_stacks *call_stacks, u32 tid);

/* Where an event happened: its own stack, or else the open frames of its thread. */
stack_ref call_stacks__stack(const struct call_stacks *call_stacks, struct catalog *catalog,
			     const struct event *event);

/*
 * Forgets the threads that an EVENT_EXIT, EVENT_EXEC or EVENT_END ends; other events end none.
 * Each is first passed to `last_look`, if given, whose first error is returned.
 */
int call_stacks__end(struct call_stacks *call_stacks, const struct event *event,
		     int (*last_look)(void *context, struct open_thread *thread), void *context);

/* The two halves of call_stacks__enter(). */
struct open_stack *call_stacks__switch(struct call_stacks *call_stacks, const struct event *event);

static inline bool call_stack__is_running(const struct open_stack *call_stack,
					  const struct event *event)
{
	return call_stack && call_stack->id == event->call.stack_id &&
	       call_stack->thread->tid == event->tid && call_stack->thread->pid == event->pid;
}

/* The call stack of a call or return, which becomes its thread's current one. */
static inline struct open_stack *call_stacks__enter(struct call_stacks *call_stacks,
						    const struct event *event)
{
	if (call_stack__is_running(call_stacks->last, event))
		return call_stacks->last;
	return call_stacks__switch(call_stacks, event);
}

/* Frames move when one is pushed. */
static inline void *call_stack__frame(const struct open_stack *call_stack, u32 depth)
{
	return call_stack->frames + depth * call_stack->frame_size;
}

/* The innermost frame; NULL if there is none, or no call stack. */
static inline void *call_stack__top(const struct open_stack *call_stack)
{
	return call_stack && call_stack->depth
		       ? call_stack__frame(call_stack, call_stack->depth - 1)
		       : NULL;
}

/* Opens the call's frame. What follows its `struct open_frame` is for the caller to set. */
static inline void *call_stack__push(struct open_stack *call_stack, const struct event *event)
{
	struct open_frame *frame;

	if (call_stack->depth == call_stack->cap)
		call_stack->frames = vec__grow(call_stack->frames, &call_stack->cap,
					       call_stack->cap + 1, call_stack->frame_size);
	frame = call_stack__frame(call_stack, call_stack->depth++);
	frame->function = event->call.function;
	frame->flags = event->call.flags;
	frame->start_ns = call__start_ns(event);
	return frame;
}

/* Closes the innermost frame and returns it, valid until the next push; NULL if there is none. */
static inline void *call_stack__pop(struct open_stack *call_stack)
{
	return call_stack->depth ? call_stack__frame(call_stack, --call_stack->depth) : NULL;
}
