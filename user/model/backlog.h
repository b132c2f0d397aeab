/* SPDX-License-Identifier: MIT */
/* Events that wait, in their order, because something about an earlier one is not known yet. */
#pragma once

#include <sys/queue.h>

#include "model/sink.h"

struct held_event {
	TAILQ_ENTRY(held_event) link;
	struct event *event; /* a copy, which may be changed */
	void *awaited;	     /* NULL once it waits only for those before it */
};

struct backlog {
	struct sink *next;
	TAILQ_HEAD(, held_event) queue;
	size_t len;
};

/* It must not move afterwards. */
void backlog__init(struct backlog *backlog, struct sink *next);
void backlog__free(struct backlog *backlog);

struct held_event *backlog__hold(struct backlog *backlog, const struct event *event, void *awaited);
void backlog__discard(struct backlog *backlog, struct held_event *held);

/* Pushes the events up to the first that waits for something. */
int backlog__release(struct backlog *backlog);

/* For an event that waits for nothing itself. */
static inline int backlog__push(struct backlog *backlog, const struct event *event)
{
	if (!backlog->len)
		return sink__push(backlog->next, event);
	backlog__hold(backlog, event, NULL);
	return backlog__release(backlog);
}

static inline struct held_event *backlog__first(const struct backlog *backlog)
{
	return TAILQ_FIRST(&backlog->queue);
}

/* Releases, and flushes up to what is still held. */
int backlog__flush(struct backlog *backlog, u64 now);

/* For catalog__rotate(). */
void backlog__keep(struct backlog *backlog, struct catalog *catalog);
