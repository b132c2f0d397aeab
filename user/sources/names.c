// SPDX-License-Identifier: MIT
/*
 * Forgets functions whose code is gone, so that a target which makes code without end fills neither
 * the maps nor the tracer. It takes two steps, a generation apart. First the entries by name go, so
 * that new code gets new numbers. Then a function that had no code and no frame at either step is
 * dead: the sweep takes its nodes from the tree, and frees its name.
 */
#include "base/clock.h"
#include "identity.h"
#include "kernel/maps.h"
#include "shadow_state.h"
#include "sources/source.h"

/* The map of codes is gone through whenever it has grown by a part. */
#define PART		(MAX_CODES / 16)
#define MOST_ENTRIES	(13 * PART)
#define MOST_BY_ADDRESS (11 * PART)

/* A sparing capture does so after a process has gone, too, in at most this share of its time. */
#define ONE_IN 1000

struct eviction {
	struct stream *stream;
	u32 level; /* of growth(), as of the last one */
	u32 by_address, by_name;
	bool has_orphans; /* entries of images that are gone */
	u64 rested_ns;	  /* when the next one for those alone may be */
};

static u32 growth(const struct tracer_bpf *bpf)
{
	return bpf->bss->codes_added - bpf->bss->codes_freed;
}

static bool is_by_name(const struct code_key *key)
{
	return key->image & BY_NAME;
}

static void renew(struct stream *stream, u32 image, u32 number)
{
	struct known_function *function = image__function(images__find(stream, image), number);

	if (function)
		function->age = 0;
}

static bool is_stale(void *context, const void *key, const void *value)
{
	u32 image = (u32)((const struct code_key *)key)->image;
	struct eviction *eviction = context;
	struct stream *stream = eviction->stream;

	if (!images__find(stream, image) || (is_by_name(key) && stream->ageing))
		return true;
	if (stream->ageing)
		renew(stream, image, ((const struct code *)value)->function);
	*(is_by_name(key) ? &eviction->by_name : &eviction->by_address) += 1;
	return false;
}

/* Either kind of entry can be done without: the other leads back to the same number. */
static bool is_spare(void *context, const void *key, const void *value)
{
	return is_by_name(key) != (((struct eviction *)context)->by_address > MOST_BY_ADDRESS);
}

static int evict(struct eviction *eviction, struct tracer_bpf *bpf)
{
	u64 start_ns = clock__read(CLOCK_THREAD_CPUTIME_ID);
	int err;

	eviction->has_orphans = false;
	eviction->level = growth(bpf);
	eviction->by_address = eviction->by_name = 0;
	bpf->bss->evicting_codes = true;
	err = bpf_map__visit(bpf->maps.codes, is_stale, eviction);
	if (!err && eviction->by_address + eviction->by_name > MOST_ENTRIES)
		err = bpf_map__visit(bpf->maps.codes, is_spare, eviction);
	/* This empties the threads' caches. */
	__atomic_fetch_add(&bpf->bss->codes_freed, 1, __ATOMIC_SEQ_CST);
	bpf->bss->evicting_codes = false;
	eviction->rested_ns =
		clock__now() + ONE_IN * (clock__read(CLOCK_THREAD_CPUTIME_ID) - start_ns);
	return err;
}

static int tend(struct source_state *self, u64 now)
{
	struct eviction *eviction = self->own;
	bool tidies = self->opts->sparing && eviction->has_orphans && now >= eviction->rested_ns;

	eviction->stream = self->stream;
	if (!tidies && (s32)(growth(self->programs->bpf) - eviction->level) < PART)
		return 0;
	return evict(eviction, self->programs->bpf);
}

static bool renew_frame(void *stream, const void *key, const void *value)
{
	const struct shadow_frame *frame = value;

	renew(stream, frame->key.image, frame->key.function);
	return false;
}

static bool renew_thread(void *stream, const void *key, const void *value)
{
	const struct shadow *shadow = value;

	for (size_t i = 0; i < SHADOW_WINDOW; i++)
		renew_frame(stream, NULL, &shadow->window[i]);
	return false;
}

static int sweep(struct source_state *self, u64 now)
{
	struct tracer_bpf *bpf = self->programs->bpf;
	struct eviction *eviction = self->own;
	struct stream *stream = eviction->stream = self->stream;
	int err;

	vec__for_each(&stream->gone, number)
		eviction->has_orphans |= images__find(stream, *number)->functions.len > 0;
	if (!images__are_to_age(stream, now))
		return 0;
	images__age(stream);
	err = evict(eviction, bpf);
	stream->aged_ns = clock__now();
	if (err || !self->programs->config.exact)
		return err;
	return bpf_map__visit(bpf->maps.threads, renew_thread, stream)
		       ?: bpf_map__visit(bpf->maps.spilled, renew_frame, stream);
}

const struct source names_source = {
	.tend = tend,
	.sweep = sweep,
	.own = { sizeof(struct eviction) },
};
