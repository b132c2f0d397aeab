// SPDX-License-Identifier: MIT
#include "model/call_stacks.h"

#include "base/alloc.h"

void call_stacks__init(struct call_stacks *call_stacks, size_t frame_size, size_t thread_size)
{
	*call_stacks = (struct call_stacks){
		.frame_size = frame_size ?: sizeof(struct open_frame),
		.thread_size = thread_size ?: sizeof(struct open_thread),
	};
	TAILQ_INIT(&call_stacks->threads);
}

void call_stacks__free(struct call_stacks *call_stacks)
{
	call_stacks__end(call_stacks, &(struct event){ .kind = EVENT_END }, NULL, NULL);
	hashmap__drop(&call_stacks->by_id);
	hashmap__drop(&call_stacks->by_tid);
}

struct open_thread *call_stacks__thread(struct call_stacks *call_stacks, const struct event *event)
{
	struct hashmap_entry *entry = hashmap__slot(&call_stacks->by_tid, event->tid);
	struct open_thread *thread = entry->pointer;

	if (!thread) {
		thread = entry->pointer = xcalloc(1, call_stacks->thread_size);
		thread->pid = event->pid;
		thread->tid = event->tid;
		TAILQ_INIT(&thread->call_stacks);
		TAILQ_INSERT_TAIL(&call_stacks->threads, thread, link);
	}
	return thread;
}

struct open_stack *call_stacks__current(const struct call_stacks *call_stacks, u32 tid)
{
	const struct open_thread *thread = hashmap__get(&call_stacks->by_tid, tid);

	return thread ? thread->current : NULL;
}

static void leave_thread(struct open_stack *call_stack)
{
	TAILQ_REMOVE(&call_stack->thread->call_stacks, call_stack, link);
	if (call_stack->thread->current == call_stack)
		call_stack->thread->current = NULL;
}

static void free_call_stack(struct call_stacks *call_stacks, struct open_stack *call_stack)
{
	if (call_stacks->last == call_stack)
		call_stacks->last = NULL;
	hashmap__remove(&call_stacks->by_id, call_stack->id);
	free(call_stack->frames);
	free(call_stack);
}

/* A subinterpreter's call stack may be taken up by another thread. */
static struct open_stack *adopt(struct call_stacks *call_stacks, struct open_thread *thread, u32 id)
{
	struct hashmap_entry *entry = hashmap__slot(&call_stacks->by_id, id);
	struct open_stack *call_stack = entry->pointer;

	if (call_stack) {
		leave_thread(call_stack);
	} else {
		call_stack = entry->pointer = xnew(struct open_stack);
		call_stack->id = id;
		call_stack->frame_size = call_stacks->frame_size;
	}
	call_stack->thread = thread;
	TAILQ_INSERT_TAIL(&thread->call_stacks, call_stack, link);
	return call_stack;
}

struct open_stack *call_stacks__switch(struct call_stacks *call_stacks, const struct event *event)
{
	struct open_thread *thread = call_stacks__thread(call_stacks, event);
	struct open_stack *left = thread->current;

	thread->pid = event->pid;
	if (!left || left->id != event->call.stack_id) {
		/* Nothing else tells that a greenlet has finished. */
		if (left && !left->depth) {
			leave_thread(left);
			free_call_stack(call_stacks, left);
		}
		thread->current = adopt(call_stacks, thread, event->call.stack_id);
	}
	return call_stacks->last = thread->current;
}

static void free_thread(struct call_stacks *call_stacks, struct open_thread *thread)
{
	for (struct open_stack *call_stack = TAILQ_FIRST(&thread->call_stacks), *next; call_stack;
	     call_stack = next) {
		next = TAILQ_NEXT(call_stack, link);
		free_call_stack(call_stacks, call_stack);
	}
	TAILQ_REMOVE(&call_stacks->threads, thread, link);
	hashmap__remove(&call_stacks->by_tid, thread->tid);
	free(thread);
}

int call_stacks__end(struct call_stacks *call_stacks, const struct event *event,
		     int (*last_look)(void *context, struct open_thread *thread), void *context)
{
	bool alone = event->kind == EVENT_EXIT && !event->exit.last_thread;
	struct open_thread *thread, *next;
	int err = 0;

	if (event->kind != EVENT_EXIT && event->kind != EVENT_EXEC && event->kind != EVENT_END)
		return 0;
	thread = alone ? hashmap__get(&call_stacks->by_tid, event->tid)
		       : TAILQ_FIRST(&call_stacks->threads);
	for (; thread; thread = next) {
		next = alone ? NULL : TAILQ_NEXT(thread, link);
		if (!alone && event->kind != EVENT_END && thread->pid != event->pid)
			continue;
		if (last_look && !err)
			err = last_look(context, thread);
		free_thread(call_stacks, thread);
	}
	return err;
}

void call_stacks__track(struct call_stacks *call_stacks, const struct event *event)
{
	if (event->kind == EVENT_CALL)
		call_stack__push(call_stacks__enter(call_stacks, event), event);
	else if (event->kind == EVENT_RETURN)
		call_stack__pop(call_stacks__enter(call_stacks, event));
	else
		call_stacks__end(call_stacks, event, NULL, NULL);
}

stack_ref call_stacks__stack(const struct call_stacks *call_stacks, struct catalog *catalog,
			     const struct event *event)
{
	const struct open_stack *call_stack =
		event->stack ? NULL : call_stacks__current(call_stacks, event->tid);
	cleanup(free) struct frame *frames = NULL;

	if (!call_stack__top(call_stack))
		return event->stack;
	frames = xcalloc(call_stack->depth, sizeof(*frames));
	for (u32 i = 0; i < call_stack->depth; i++)
		frames[i].function =
			((const struct open_frame *)call_stack__frame(call_stack, i))->function;
	return catalog__add_stack(catalog, frames, call_stack->depth);
}
