// SPDX-License-Identifier: MIT
#include "model/tee.h"

#include "base/alloc.h"

struct tee {
	struct sink sink, *first, *second;
};

static int push(struct sink *sink, const struct event *event)
{
	struct tee *tee = container_of(sink, struct tee, sink);
	int first = sink__push(tee->first, event), second = sink__push(tee->second, event);

	return first ?: second;
}

static int flush(struct sink *sink, u64 now)
{
	struct tee *tee = container_of(sink, struct tee, sink);
	int first = sink__flush(tee->first, now), second = sink__flush(tee->second, now);

	return first ?: second;
}

static void release(struct sink *sink)
{
	free(container_of(sink, struct tee, sink));
}

struct sink *tee__new(struct sink *first, struct sink *second)
{
	struct tee tee = { { push, flush, .free = release }, first, second };

	return xmemdup(&tee, sizeof(tee));
}
