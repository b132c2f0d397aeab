// SPDX-License-Identifier: MIT
#include "model/strands.h"

#include "base/alloc.h"

void strands__init(struct strands *strands, size_t frame_size, size_t thread_size)
{
	*strands = (struct strands){
		.frame_size = frame_size ?: sizeof(struct open_frame),
		.thread_size = thread_size ?: sizeof(struct thread),
	};
	TAILQ_INIT(&strands->threads);
}

void strands__free(struct strands *strands)
{
	strands__end(strands, &(struct event){ .kind = EVENT_END }, NULL, NULL);
	hashmap__drop(&strands->by_id);
	hashmap__drop(&strands->by_tid);
}

struct thread *strands__thread(struct strands *strands, const struct event *event)
{
	struct hashmap_entry *entry = hashmap__slot(&strands->by_tid, event->tid);
	struct thread *thread = entry->pointer;

	if (!thread) {
		thread = entry->pointer = xcalloc(1, strands->thread_size);
		thread->pid = event->pid;
		thread->tid = event->tid;
		TAILQ_INIT(&thread->strands);
		TAILQ_INSERT_TAIL(&strands->threads, thread, link);
	}
	return thread;
}

struct strand *strands__current(const struct strands *strands, u32 tid)
{
	const struct thread *thread = hashmap__get(&strands->by_tid, tid);

	return thread ? thread->current : NULL;
}

static void leave_thread(struct strand *strand)
{
	TAILQ_REMOVE(&strand->thread->strands, strand, link);
	if (strand->thread->current == strand)
		strand->thread->current = NULL;
}

static void free_strand(struct strands *strands, struct strand *strand)
{
	if (strands->last == strand)
		strands->last = NULL;
	hashmap__remove(&strands->by_id, strand->id);
	free(strand->frames);
	free(strand);
}

/* A subinterpreter's strand may be taken up by another thread. */
static struct strand *adopt(struct strands *strands, struct thread *thread, u32 id)
{
	struct hashmap_entry *entry = hashmap__slot(&strands->by_id, id);
	struct strand *strand = entry->pointer;

	if (strand) {
		leave_thread(strand);
	} else {
		strand = entry->pointer = xnew(struct strand);
		strand->id = id;
		strand->frame_size = strands->frame_size;
	}
	strand->thread = thread;
	TAILQ_INSERT_TAIL(&thread->strands, strand, link);
	return strand;
}

struct strand *strands__switch(struct strands *strands, const struct event *event)
{
	struct thread *thread = strands__thread(strands, event);
	struct strand *left = thread->current;

	thread->pid = event->pid;
	if (!left || left->id != event->call.strand) {
		/* Nothing else tells that a greenlet has finished. */
		if (left && !left->depth) {
			leave_thread(left);
			free_strand(strands, left);
		}
		thread->current = adopt(strands, thread, event->call.strand);
	}
	return strands->last = thread->current;
}

static void free_thread(struct strands *strands, struct thread *thread)
{
	for (struct strand *strand = TAILQ_FIRST(&thread->strands), *next; strand; strand = next) {
		next = TAILQ_NEXT(strand, link);
		free_strand(strands, strand);
	}
	TAILQ_REMOVE(&strands->threads, thread, link);
	hashmap__remove(&strands->by_tid, thread->tid);
	free(thread);
}

int strands__end(struct strands *strands, const struct event *event,
		 int (*last_look)(void *context, struct thread *thread), void *context)
{
	bool alone = event->kind == EVENT_EXIT && !event->exit.last_thread;
	struct thread *thread, *next;
	int err = 0;

	if (event->kind != EVENT_EXIT && event->kind != EVENT_EXEC && event->kind != EVENT_END)
		return 0;
	thread =
		alone ? hashmap__get(&strands->by_tid, event->tid) : TAILQ_FIRST(&strands->threads);
	for (; thread; thread = next) {
		next = alone ? NULL : TAILQ_NEXT(thread, link);
		if (!alone && event->kind != EVENT_END && thread->pid != event->pid)
			continue;
		if (last_look && !err)
			err = last_look(context, thread);
		free_thread(strands, thread);
	}
	return err;
}

void strands__track(struct strands *strands, const struct event *event)
{
	if (event->kind == EVENT_CALL)
		strand__push(strands__enter(strands, event), event);
	else if (event->kind == EVENT_RETURN)
		strand__pop(strands__enter(strands, event));
	else
		strands__end(strands, event, NULL, NULL);
}

stack_ref strands__stack(const struct strands *strands, struct catalog *catalog,
			 const struct event *event)
{
	const struct strand *strand = event->stack ? NULL : strands__current(strands, event->tid);
	cleanup(free) struct frame *frames = NULL;

	if (!strand__top(strand))
		return event->stack;
	frames = xcalloc(strand->depth, sizeof(*frames));
	for (u32 i = 0; i < strand->depth; i++)
		frames[i].function =
			((const struct open_frame *)strand__frame(strand, i))->function;
	return catalog__add_stack(catalog, frames, strand->depth);
}
