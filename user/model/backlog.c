// SPDX-License-Identifier: MIT
#include "model/backlog.h"

#include "base/alloc.h"

void backlog__init(struct backlog *backlog, struct sink *next)
{
	*backlog = (struct backlog){ .next = next };
	TAILQ_INIT(&backlog->queue);
}

struct held_event *backlog__hold(struct backlog *backlog, const struct event *event, void *awaited)
{
	struct held_event *held = xnew(struct held_event);

	held->event = event__copy(event);
	held->awaited = awaited;
	TAILQ_INSERT_TAIL(&backlog->queue, held, link);
	backlog->len++;
	return held;
}

void backlog__discard(struct backlog *backlog, struct held_event *held)
{
	TAILQ_REMOVE(&backlog->queue, held, link);
	backlog->len--;
	free(held->event);
	free(held);
}

int backlog__release(struct backlog *backlog)
{
	int err = 0;

	for (struct held_event *held = backlog__first(backlog), *next;
	     !err && held && !held->awaited; held = next) {
		next = TAILQ_NEXT(held, link);
		err = sink__push(backlog->next, held->event);
		backlog__discard(backlog, held);
	}
	return err;
}

int backlog__flush(struct backlog *backlog, u64 now)
{
	int err = backlog__release(backlog);
	const struct held_event *first = backlog__first(backlog);

	return err ?: sink__flush(backlog->next, first ? MIN(now, first->event->ts) : now);
}

void backlog__keep(struct backlog *backlog, struct catalog *catalog)
{
	struct held_event *held;

	TAILQ_FOREACH(held, &backlog->queue, link)
		event__keep(held->event, catalog);
}

void backlog__free(struct backlog *backlog)
{
	for (struct held_event *held = backlog__first(backlog), *next; held; held = next) {
		next = TAILQ_NEXT(held, link);
		backlog__discard(backlog, held);
	}
}
