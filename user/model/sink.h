/* SPDX-License-Identifier: MIT */
/*
 * Where events are pushed. A module embeds a sink in its own struct; a stage is a sink that pushes
 * into another, which it does not own. A negative result stops the source; -EPIPE does so quietly.
 */
#pragma once

#include "model/event.h"

struct sink {
	int (*push)(struct sink *sink, const struct event *event);
	/* Optional. A live source has nothing more before `now`: write out what is due. */
	int (*flush)(struct sink *sink, u64 now);
	void (*free)(struct sink *sink);
	struct sink *next; /* of a stage that holds nothing back, and so has no flush; or NULL */
};

static inline int sink__push(struct sink *sink, const struct event *event)
{
	return sink->push(sink, event);
}

static inline int sink__flush(struct sink *sink, u64 now)
{
	while (!sink->flush && sink->next)
		sink = sink->next;
	return sink->flush ? sink->flush(sink, now) : 0;
}

static inline void sink__free(struct sink *sink)
{
	sink->free(sink);
}

DEFINE_CLEANUP(struct sink *, sink__free)
