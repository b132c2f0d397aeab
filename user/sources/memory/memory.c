// SPDX-License-Identifier: MIT
/* Charges the pages that exist to the stacks that got them. */
#include "decode/stacks.h"
#include "kernel/features.h"
#include "sources/memory/runs.h"
#include "sources/source.h"

struct memory {
	struct runs runs;

	/* Stacks by signature. */
	struct hashmap recent, older;
	u64 recent_ns; /* when those began */
};

static stack_ref stack_of(struct source_state *self, const struct page_run_record *run)
{
	struct memory *memory = self->own;
	struct hashmap *recent = &memory->recent, *older = &memory->older;
	const struct hashmap_entry *known;

	if (run->head.ts > memory->recent_ns + 4 * (u64)SIGNATURE_LIFE_NS) {
		hashmap__drop(older);
		*older = *recent;
		*recent = (struct hashmap){};
		memory->recent_ns = run->head.ts;
	}
	if (run->head.stack) {
		stack_ref stack = stacks__take(self->stream, &run->head);

		hashmap__slot(recent, run->signature)->value = stack;
	}
	known = hashmap__find(recent, run->signature) ?: hashmap__find(older, run->signature);
	return known ? known->value : 0;
}

static int decode_run(struct source_state *self, const struct record *record, size_t size)
{
	const struct page_run_record *run = (const void *)record;
	struct memory *memory = self->own;

	runs__begin(&memory->runs, run, stack_of(self, run));
	return 0;
}

static int decode_count(struct source_state *self, const struct record *record, size_t size)
{
	return runs__count(&((struct memory *)self->own)->runs, (const void *)record);
}

static int tend(struct source_state *self, u64 now)
{
	return runs__tend(&((struct memory *)self->own)->runs, now);
}

static void release(void *own)
{
	struct memory *memory = own;

	runs__free(&memory->runs);
	hashmap__drop(&memory->recent);
	hashmap__drop(&memory->older);
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (!(opts->extra_events & EXTRA_MEMORY))
		return false;
	((struct memory *)self->own)->runs.stream = self->stream;
	programs__expect(programs, TRAFFIC_HEAVY);
	programs__pick(programs, on_user_fault);
	programs__pick(programs, on_kernel_fault);
	programs__pick(programs, on_page_alloc);
	programs__pick(programs, on_file_page);
	programs__pick(programs, on_page_free);
	if (features__has_tracepoint("mm_migrate_pages_start")) {
		programs__pick(programs, on_migration);
		programs__pick(programs, on_migration_end);
	}

	/* Twice the machine's, since a container may be told less, and memory can be added. */
	bpf_map__set_max_entries(programs->bpf->maps.page_groups,
				 2 * sysconf(_SC_PHYS_PAGES) / GROUP_PAGES);
	return true;
}

const struct source memory_source = {
	.choose = choose,
	.decode = { [RECORD_PAGE_RUN] = decode_run, [RECORD_PAGE_COUNT] = decode_count },
	.tend = tend,
	.own = { sizeof(struct memory), release },
};
