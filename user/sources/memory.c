// SPDX-License-Identifier: MIT
/* Remembers which stack has written each page of a process first, and charges it to that stack. */
#include "records/memory.h"
#include "arch/arch.h"
#include "decode/stacks.h"
#include "sources/source.h"

#define CHUNK_PAGES 512

/* An image's state maps the number of a chunk to this. It takes a thousandth of what it covers.
 */
struct page_chunk {
	u32 used;
	u32 owners[CHUNK_PAGES]; /* a stack_ref + 1, or 0 */
};

/* Stacks by signature. */
struct owners {
	struct hashmap recent, older;
	u64 recent_ns; /* when those began */
};

struct owned_page {
	u64 number;
	stack_ref owner;
};

typedef VEC(struct owned_page) page_list;

/* False if the page has an owner, who keeps it: a copy after a fork makes the process no bigger. */
static bool claim(struct hashmap *chunks, struct owned_page page)
{
	struct page_chunk *chunk =
		hashmap__object(chunks, page.number / CHUNK_PAGES, sizeof(*chunk));
	u32 *owner = &chunk->owners[page.number % CHUNK_PAGES];

	if (*owner)
		return false;
	*owner = page.owner + 1;
	chunk->used++;
	return true;
}

/* Makes one event of pages in a row that have one owner. */
struct changes {
	struct stream *stream;
	struct event event;
	int err;
};

static struct changes changes_by(struct source_state *self, const struct record *record)
{
	return (struct changes){ self->stream, .event = event_for(EVENT_MEMORY, record) };
}

static int changes__emit(struct changes *changes)
{
	if (changes->event.memory.bytes && !changes->err)
		changes->err = stream__push(changes->stream, &changes->event);
	changes->event.memory.bytes = 0;
	return changes->err;
}

static void changes__add(struct changes *changes, stack_ref owner, s64 bytes)
{
	if (owner != changes->event.stack)
		changes__emit(changes);
	changes->event.stack = owner;
	changes->event.memory.bytes += bytes;
}

struct removal {
	u64 first, end; /* page numbers */
	struct changes *changes;
	page_list *kept; /* gets the pages instead of their being freed, unless NULL */
};

static void remove_in(struct hashmap *chunks, u64 number, const struct removal *job)
{
	struct page_chunk *chunk = hashmap__get(chunks, number);
	u64 end = MIN(job->end, (number + 1) * CHUNK_PAGES);

	for (u64 page = MAX(job->first, number * CHUNK_PAGES); chunk && page < end; page++) {
		u32 *owner = &chunk->owners[page % CHUNK_PAGES];

		if (!*owner)
			continue;
		if (job->kept)
			vec__push(job->kept, (struct owned_page){ page, *owner - 1 });
		else
			changes__add(job->changes, *owner - 1, -ARCH_PAGE_SIZE);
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

static struct removal removal_at(struct changes *changes, const struct pages_record *pages,
				 u64 address)
{
	return (struct removal){ address / ARCH_PAGE_SIZE,
				 address / ARCH_PAGE_SIZE + pages->size / ARCH_PAGE_SIZE,
				 .changes = changes };
}

static stack_ref owner_of(struct source_state *self, const struct pages_record *pages)
{
	struct owners *owners = self->own;
	struct hashmap *recent = &owners->recent, *older = &owners->older;
	const struct hashmap_entry *known;

	if (pages->head.ts > owners->recent_ns + 4 * (u64)SIGNATURE_LIFE_NS) {
		hashmap__drop(older);
		*older = *recent;
		*recent = (struct hashmap){};
		owners->recent_ns = pages->head.ts;
	}
	if (pages->head.stack) {
		stack_ref stack = stacks__take(self->stream, &pages->head);

		hashmap__slot(recent, pages->signature)->value = stack;
	}
	known = hashmap__find(recent, pages->signature) ?: hashmap__find(older, pages->signature);
	return known ? known->value : 0;
}

static int decode_added(struct source_state *self, const struct record *record, size_t size)
{
	struct known_image *image = images__add(self->stream, record->who.image, record->who.pid);
	const struct pages_record *pages = (const void *)record;
	struct changes changes = changes_by(self, record);
	stack_ref owner = owner_of(self, pages);

	for (u64 i = 0; !image->exited && i < pages->size / ARCH_PAGE_SIZE; i++)
		if (claim(source__image(self, image->number),
			  (struct owned_page){ pages->address / ARCH_PAGE_SIZE + i, owner }))
			changes__add(&changes, owner, ARCH_PAGE_SIZE);
	return changes__emit(&changes);
}

static int decode_freed(struct source_state *self, const struct record *record, size_t size)
{
	struct hashmap *chunks = source__image(self, record->who.image);
	const struct pages_record *pages = (const void *)record;
	struct changes changes = changes_by(self, record);
	struct removal job = removal_at(&changes, pages, pages->address);

	remove_range(chunks, &job);
	return changes__emit(&changes);
}

static int decode_moved(struct source_state *self, const struct record *record, size_t size)
{
	struct hashmap *chunks = source__image(self, record->who.image);
	const struct pages_record *pages = (const void *)record;
	struct changes changes = changes_by(self, record);
	struct removal from = removal_at(&changes, pages, pages->address);
	struct removal to = removal_at(&changes, pages, pages->to);
	scoped(vec__release) page_list moved = {};

	from.kept = &moved;
	remove_range(chunks, &from);
	remove_range(chunks, &to);
	vec__for_each(&moved, page)
		claim(chunks,
		      (struct owned_page){ page->number - from.first + to.first, page->owner });
	return changes__emit(&changes);
}

static int free_all(struct source_state *self, struct known_image *image, u64 now)
{
	struct changes changes = { self->stream, .event = { EVENT_MEMORY, image->python.pid,
							    image->python.pid, .ts = now } };

	remove_range(source__image(self, image->number),
		     &(struct removal){ 0, UINT64_MAX / ARCH_PAGE_SIZE, .changes = &changes });
	return changes__emit(&changes);
}

static void release_owners(void *state)
{
	hashmap__drop(&((struct owners *)state)->recent);
	hashmap__drop(&((struct owners *)state)->older);
}

static void release_chunks(void *chunks)
{
	hashmap__free_all(chunks);
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (!(opts->extra_events & EXTRA_MEMORY))
		return false;
	programs__expect(programs, TRAFFIC_HEAVY);
	programs__pick(programs, on_user_fault);
	programs__pick(programs, on_kernel_fault);
	programs__pick(programs, on_page_alloc);
	programs__pick(programs, on_unmapping);
	programs__pick(programs, on_mapping);
	return true;
}

const struct source memory_source = {
	.choose = choose,
	.decode = { [RECORD_PAGES_ADDED] = decode_added,
		    [RECORD_PAGES_FREED] = decode_freed,
		    [RECORD_PAGES_MOVED] = decode_moved },
	.image_ended = free_all,
	.own = { sizeof(struct owners), release_owners },
	.image = { sizeof(struct hashmap), release_chunks },
};
