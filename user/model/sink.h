/* SPDX-License-Identifier: MIT */
/*
 * Where events are pushed. A module embeds a sink in its own struct; a stage is a sink that pushes
 * into another, which it does not own. A negative result stops the source; -EPIPE does so quietly.
 */
#pragma once

#include "model/event.h"

struct sink;

struct sink_ops {
	int (*push)(struct sink *sink, const struct event *event);
	/* Optional. A live source has nothing more before `now`: write out what is due. */
	int (*flush)(struct sink *sink, u64 now);
	void (*free)(struct sink *sink);
};

struct sink {
	const struct sink_ops *ops;
};

static inline int sink__push(struct sink *sink, const struct event *event)
{
	return sink->ops->push(sink, event);
}

static inline int sink__flush(struct sink *sink, u64 now)
{
	return sink->ops->flush ? sink->ops->flush(sink, now) : 0;
}

static inline void sink__free(struct sink *sink)
{
	sink->ops->free(sink);
}

DEFINE_CLEANUP(struct sink *, sink__free)

/* A sink that holds nothing back from the next, so that its flush is stage__flush(). */
struct stage {
	struct sink sink;
	struct sink *next; /* may be NULL */
};

static inline int stage__flush(struct sink *sink, u64 now)
{
	struct sink *next = container_of(sink, struct stage, sink)->next;

	return next ? sink__flush(next, now) : 0;
}
