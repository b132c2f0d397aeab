// SPDX-License-Identifier: MIT
/* Remembers which stack has written each page of a process first, and keeps the ledger by that. */
#include "records/memory.h"
#include "decode/stacks.h"
#include "sources/source.h"

#define PAGE	    4096
#define CHUNK_PAGES 512

/* An image's state maps the number of a chunk to this. It takes a thousandth of what it covers.
 */
struct chunk {
	u32 used;
	u32 owners[CHUNK_PAGES]; /* a stack_ref + 1, or 0 */
};

/* Stacks by signature. */
struct owners {
	struct hashmap recent, older;
	u64 recent_ns; /* when those began */
};

struct page {
	u64 number;
	stack_ref owner;
};

typedef VEC(struct page) page_list;

/* False if the page has an owner, who keeps it: a copy after a fork makes the process no bigger. */
static bool claim(struct hashmap *chunks, struct page page)
{
	struct chunk *chunk = hashmap__object(chunks, page.number / CHUNK_PAGES, sizeof(*chunk));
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

static struct removal removal_at(struct source_state *self, const struct pages_record *pages,
				 u64 address)
{
	return (struct removal){ address / PAGE, address / PAGE + pages->size / PAGE,
				 self->opts->ledger, .ts = pages->head.ts };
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
	stack_ref owner = owner_of(self, pages);

	for (u64 i = 0; !image->exited && i < pages->size / PAGE; i++)
		if (claim(source__image(self, image->number),
			  (struct page){ pages->address / PAGE + i, owner }))
			ledger__change(self->opts->ledger, owner, PAGE, record->ts);
	return 0;
}

static int decode_freed(struct source_state *self, const struct record *record, size_t size)
{
	struct hashmap *chunks = source__image(self, record->who.image);
	const struct pages_record *pages = (const void *)record;
	struct removal job = removal_at(self, pages, pages->address);

	remove_range(chunks, &job);
	return 0;
}

static int decode_moved(struct source_state *self, const struct record *record, size_t size)
{
	struct hashmap *chunks = source__image(self, record->who.image);
	const struct pages_record *pages = (const void *)record;
	struct removal from = removal_at(self, pages, pages->address);
	struct removal to = removal_at(self, pages, pages->to);
	scoped(vec__release) page_list moved = {};

	from.kept = &moved;
	remove_range(chunks, &from);
	remove_range(chunks, &to);
	vec__for_each(&moved, page)
		claim(chunks, (struct page){ page->number - from.first + to.first, page->owner });
	return 0;
}

static int free_all(struct source_state *self, struct known_image *image, u64 now)
{
	remove_range(source__image(self, image->number),
		     &(struct removal){ 0, UINT64_MAX / PAGE, self->opts->ledger, .ts = now });
	return 0;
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
	if (!opts->ledger)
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
