// SPDX-License-Identifier: MIT
#include "store/history.h"

#include "base/alloc.h"
#include "base/units.h"
#include "model/checkpoint.h"
#include "store/renumber.h"

/* To a span, or to the size. More would waste less at the old end, and repeat more names. */
#define SEGMENTS 8

/* Before compression. */
#define MAX_BLOCK_SIZE (256U << 10)

struct segment {
	u64 start_ts;
	u64 size, checkpoint_size;
	bool has_events; /* after its checkpoint */
	VEC(struct block *) blocks;
};

struct history {
	struct sink sink; /* for checkpoints */
	struct catalog *catalog;
	u64 span_ns, max_size;
	struct checkpoint *checkpoint;

	VEC(struct segment) segments;
	u64 size;
	u64 now;
	u64 squeezed_ts; /* what was dropped for its size ends here */

	/* The block that is being made. */
	struct renumbering numbers;
	struct encoder encoder;
	size_t block_size;
	bool in_checkpoint;
	ZSTD_CCtx *zstd;
};

static void seal(struct history *history)
{
	struct segment *segment = vec__last(&history->segments);
	struct chunk chunk = {};
	struct block *block;

	if (!history->encoder.events)
		return;
	encoder__seal(&history->encoder, CHUNK_EVENTS, &chunk);
	block = block__new(history->zstd, &chunk, &history->numbers.names);
	block->opens_segment = !segment->blocks.len;
	block->is_checkpoint = history->in_checkpoint;
	strbuf__free(&chunk.payload);
	strbuf__free(&history->numbers.names);
	vec__push(&segment->blocks, block);
	segment->size += block__size(block);
	history->size += block__size(block);
}

/* Returns whether that has filled a block. */
static bool put(struct history *history, const struct event *event)
{
	renumbering__encode(&history->numbers, &history->encoder, event);
	if (history->encoder.records.len + history->numbers.names.len < history->block_size)
		return false;
	seal(history);
	return true;
}

static int put_checkpoint(struct sink *sink, const struct event *event)
{
	put(container_of(sink, struct history, sink), event);
	return 0;
}

static void begin_segment(struct history *history)
{
	seal(history);
	renumbering__free(&history->numbers);
	history->numbers = renumbering__of(history->catalog);
	vec__push(&history->segments, (struct segment){ .start_ts = history->now });
	history->in_checkpoint = true;
	checkpoint__push_all(history->checkpoint, history->now, &history->sink);
	seal(history);
	history->in_checkpoint = false;
	vec__last(&history->segments)->checkpoint_size = vec__last(&history->segments)->size;
}

static void drop_oldest(struct history *history)
{
	struct segment *oldest = history->segments.items;

	vec__for_each(&oldest->blocks, block)
		block__put(*block);
	vec__free(&oldest->blocks);
	history->size -= oldest->size;
	memmove(oldest, oldest + 1, --history->segments.len * sizeof(*oldest));
}

static void fit_size(struct history *history)
{
	const struct segment *segment = vec__last(&history->segments);
	/* A file has digests too, and the block that is being made. */
	u64 room = history->max_size - history->max_size / SEGMENTS - history->block_size;

	if (segment->size - segment->checkpoint_size >= room / SEGMENTS)
		begin_segment(history);
	while (history->size > room && history->segments.len > 1) {
		drop_oldest(history);
		history->squeezed_ts = history->segments.items->start_ts;
	}
}

void history__add(struct history *history, const struct event *event)
{
	if (!history->segments.len)
		vec__push(&history->segments, (struct segment){ .start_ts = event->ts });
	vec__last(&history->segments)->has_events = true;
	history->now = MAX(history->now, event->ts);
	checkpoint__track(history->checkpoint, event);
	if (put(history, event) && event->kind != EVENT_END)
		fit_size(history);
}

void history__advance(struct history *history, u64 now, u64 wanted_ts)
{
	const struct segment *segment;

	if (!history->segments.len)
		return;
	segment = vec__last(&history->segments);
	history->now = MAX(history->now, now);
	if (segment->has_events &&
	    history->now - segment->start_ts >= history->span_ns / SEGMENTS) {
		begin_segment(history);
		fit_size(history);
	}
	while (history->segments.len > 1 && history->segments.items[1].start_ts < wanted_ts)
		drop_oldest(history);
}

u64 history__reach_ns(const struct history *history)
{
	return history->squeezed_ts ? MIN(history->now - history->squeezed_ts, history->span_ns)
				    : history->span_ns;
}

struct excerpt history__excerpt(struct history *history, u64 from_ts)
{
	struct excerpt excerpt = { .to_ts = history->now };

	seal(history);
	excerpt.from_ts = MAX(from_ts, history->segments.items->start_ts);
	vec__for_each(&history->segments, segment)
		vec__for_each(&segment->blocks, block)
			vec__push(&excerpt.blocks, block__get(*block));
	if (history->squeezed_ts > from_ts)
		excerpt.shortfall = xasprintf(
			"only the last %s fitted into %s; raise --max-size, or record less",
			units__short_time(excerpt.to_ts - excerpt.from_ts).text,
			units__size(history->max_size).text);
	return excerpt;
}

void history__keep(const struct history *history)
{
	checkpoint__keep(history->checkpoint, history->catalog);
}

struct history *history__new(struct catalog *catalog, u64 span_ns, u64 max_size)
{
	struct history *history = xnew(struct history);

	history->sink = (struct sink){ .push = put_checkpoint };
	history->catalog = catalog;
	history->span_ns = span_ns;
	history->max_size = max_size;
	history->checkpoint = checkpoint__new();
	history->numbers = renumbering__of(catalog);
	history->block_size = MIN(max_size / SEGMENTS / 4, MAX_BLOCK_SIZE);
	history->zstd = ZSTD_createCCtx();
	return history;
}

void history__free(struct history *history)
{
	while (history->segments.len)
		drop_oldest(history);
	vec__free(&history->segments);
	checkpoint__free(history->checkpoint);
	renumbering__free(&history->numbers);
	encoder__free(&history->encoder);
	ZSTD_freeCCtx(history->zstd);
	free(history);
}
