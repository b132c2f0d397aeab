// SPDX-License-Identifier: MIT
#include "sources/memory.h"

#include "base/alloc.h"
#include "decode/stacks.h"
#include "event_record.h"

#define PAGE	    4096
#define CHUNK_PAGES 512

/* An image's `pages` maps the number of a chunk to this. It takes a thousandth of what it covers.
 */
struct chunk {
	u32 used;
	u32 owners[CHUNK_PAGES]; /* a stack_ref + 1, or 0 */
};

struct page {
	u64 number;
	stack_ref owner;
};

typedef VEC(struct page) page_list;

/* False if the page has an owner, who keeps it: a copy after a fork makes the process no bigger. */
static bool claim(struct hashmap *chunks, struct page page)
{
	struct hashmap_entry *entry = hashmap__slot(chunks, page.number / CHUNK_PAGES);
	struct chunk *chunk = entry->pointer = entry->pointer ?: xnew(struct chunk);
	u32 *owner = &chunk->owners[page.number % CHUNK_PAGES];

	if (*owner)
		return false;
	*owner = page.owner + 1;
	chunk->used++;
	return true;
}

struct removal {
	u64 first, end; /* page numbers */
	struct ledger *ledger;
	page_list *kept; /* gets the pages instead of the ledger's losing them, unless NULL */
	u64 ts;
};

static void remove_in(struct hashmap *chunks, u64 number, const struct removal *job)
{
	struct chunk *chunk = hashmap__get(chunks, number);
	u64 end = MIN(job->end, (number + 1) * CHUNK_PAGES);

	for (u64 page = MAX(job->first, number * CHUNK_PAGES); chunk && page < end; page++) {
		u32 *owner = &chunk->owners[page % CHUNK_PAGES];

		if (!*owner)
			continue;
		if (job->kept)
			vec__push(job->kept, (struct page){ page, *owner - 1 });
		else
			ledger__change(job->ledger, *owner - 1, -PAGE, job->ts);
		*owner = 0;
		chunk->used--;
	}
	if (chunk && !chunk->used)
		free(hashmap__remove(chunks, number));
}

/* A range can be terabytes of address space that were never touched. */
static void remove_range(struct hashmap *chunks, const struct removal *job)
{
	u64 first = job->first / CHUNK_PAGES, end = howmany(job->end, CHUNK_PAGES);
	scoped(vec__release) VEC(u64) numbers = {};

	if (end - first <= chunks->len) {
		for (u64 number = first; number < end; number++)
			remove_in(chunks, number, job);
		return;
	}
	hashmap__for_each(chunks, entry)
		if (entry->key >= first && entry->key < end)
			vec__push(&numbers, entry->key);
	vec__for_each(&numbers, number)
		remove_in(chunks, *number, job);
}

static struct removal removal_at(struct stream *stream, const struct pages_record *pages,
				 u64 address)
{
	return (struct removal){ address / PAGE, address / PAGE + pages->size / PAGE,
				 stream->opts->ledger, .ts = pages->head.ts };
}

static stack_ref owner_of(struct stream *stream, const struct pages_record *pages)
{
	struct hashmap *recent = &stream->page_stacks[0], *older = &stream->page_stacks[1];
	const struct hashmap_entry *known;

	if (pages->head.ts > stream->page_stacks_ns + 4 * (u64)SIGNATURE_LIFE_NS) {
		hashmap__drop(older);
		*older = *recent;
		*recent = (struct hashmap){};
		stream->page_stacks_ns = pages->head.ts;
	}
	if (pages->head.stack) {
		stack_ref stack = stacks__take(stream, &pages->head);

		hashmap__slot(recent, pages->signature)->value = stack;
	}
	known = hashmap__find(recent, pages->signature) ?: hashmap__find(older, pages->signature);
	return known ? known->value : 0;
}

int pages__decode_added(struct stream *stream, const struct record *record, size_t size)
{
	struct known_image *image = images__add(stream, record->who.image, record->who.pid);
	const struct pages_record *pages = (const void *)record;
	stack_ref owner = owner_of(stream, pages);

	for (u64 i = 0; !image->exited && i < pages->size / PAGE; i++)
		if (claim(&image->pages, (struct page){ pages->address / PAGE + i, owner }))
			ledger__change(stream->opts->ledger, owner, PAGE, record->ts);
	return 0;
}

int pages__decode_freed(struct stream *stream, const struct record *record, size_t size)
{
	struct known_image *image = images__add(stream, record->who.image, record->who.pid);
	const struct pages_record *pages = (const void *)record;
	struct removal job = removal_at(stream, pages, pages->address);

	remove_range(&image->pages, &job);
	return 0;
}

int pages__decode_moved(struct stream *stream, const struct record *record, size_t size)
{
	struct known_image *image = images__add(stream, record->who.image, record->who.pid);
	const struct pages_record *pages = (const void *)record;
	struct removal from = removal_at(stream, pages, pages->address);
	struct removal to = removal_at(stream, pages, pages->to);
	scoped(vec__release) page_list moved = {};

	from.kept = &moved;
	remove_range(&image->pages, &from);
	remove_range(&image->pages, &to);
	vec__for_each(&moved, page)
		claim(&image->pages,
		      (struct page){ page->number - from.first + to.first, page->owner });
	return 0;
}

void pages__free_all(struct stream *stream, struct known_image *image, u64 now)
{
	remove_range(&image->pages,
		     &(struct removal){ 0, UINT64_MAX / PAGE, stream->opts->ledger, .ts = now });
}
