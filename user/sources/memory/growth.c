// SPDX-License-Identifier: MIT
#include "sources/memory/growth.h"

/* Objects and pages are compared within stretches of the size of a huge page. */
#define STRETCH (UINT64_C(2) << 20)

/* Fewer say less of a group than all of its holder's do, or the stores into that. */
#define MIN_SPOTS 3

struct group_evidence {
	struct votes fresh; /* bytes, in pages that nobody had before */
	struct votes spots;
	bool reused; /* at one of those */
};

struct survey {
	struct novelties novelties;
	struct catalog *catalog;
	u32 pid;
	const run_list *runs;
	const spot_list *spots;
	const struct stores *stores;
	event_list *events;

	VEC(struct group_evidence) groups;
	struct hashmap holders;	       /* struct votes: the spots of all of a holder's groups */
	struct hashmap object_bytes;   /* by stretch */
	struct hashmap object_writers; /* the stacks of those spots */
};

static int compare_runs(const void *left, const void *right)
{
	return COMPARE((*(struct page_run *const *)left)->address,
		       (*(struct page_run *const *)right)->address);
}

static int compare_spots(const void *left, const void *right)
{
	return COMPARE(((const struct spot *)left)->address, ((const struct spot *)right)->address);
}

static const struct page_run *run_at(const run_list *runs, u64 address)
{
	size_t index = vec__count_while(runs, run, (*run)->address <= address);
	const struct page_run *run = index ? runs->items[index - 1] : NULL;

	return run && address - run->address < (u64)MAX(run->pages, FEW_PAGES) * ARCH_PAGE_SIZE
		       ? run
		       : NULL;
}

static void count_spots(struct survey *survey, struct remote *remote, const struct new_block *block)
{
	const spot_list *spots = survey->spots;
	struct group_evidence *group = &survey->groups.items[block->group];
	u32 holder = survey->novelties.groups.items[block->group].holder_id;
	size_t index = vec__count_while(spots, spot, spot->address < block->content);

	for (; index < spots->len && spots->items[index].address < block->end; index++) {
		const struct spot *spot = &spots->items[index];
		bool reused = spot->reused >=
			      block_size__of((s64)(block->end - block->start) / ARCH_PAGE_SIZE);
		stack_ref stack = reused ? spot->last : spot->first;

		if ((!spot->settled && !spot->watched) ||
		    remote__word(remote, spot->address, 0) != spot->value)
			continue;
		group->reused |= reused;
		votes__add(&group->spots, stack, 1);
		votes__add(hashmap__object(&survey->holders, holder, sizeof(struct votes)), stack,
			   1);
		hashmap__slot(&survey->object_writers, stack);
	}
}

static void on_block(struct novelties *novelties, struct remote *remote,
		     const struct new_block *block)
{
	struct survey *survey = container_of(novelties, struct survey, novelties);
	struct group_evidence *group = vec__slot(&survey->groups, block->group);
	const struct page_run *run = run_at(survey->runs, (block->start + block->end) / 2);

	if (run && !run->reused)
		votes__add(&group->fresh, run->first, block->end - block->start);
	for (u64 at = block->start, end; at < block->end; at = end) {
		end = MIN((at / STRETCH + 1) * STRETCH, block->end);
		hashmap__slot(&survey->object_bytes, at / STRETCH)->value += end - at;
	}
	count_spots(survey, remote, block);
}

static void add_event(struct survey *survey, stack_ref stack, struct growth_event what)
{
	struct event event = { EVENT_GROWTH, survey->pid, survey->pid, stack, .growth = what };

	if (what.bytes)
		vec__push(survey->events, event__copy(&event));
}

static u64 part_of(u64 whole, u64 part, u64 total)
{
	return (unsigned __int128)whole * part / MAX(total, 1);
}

/* Shares out all of `what`, with nothing lost to rounding. */
static void share(struct survey *survey, struct growth_event what, const struct votes *votes)
{
	u64 left = votes->total;

	if (!left)
		add_event(survey, catalog__unknown_owner(survey->catalog), what);
	hashmap__for_each(&votes->by_stack, entry) {
		struct growth_event part = what;

		part.bytes = part_of(what.bytes, entry->value, left);
		part.count = part_of(what.count, entry->value, left);
		add_event(survey, entry->key, part);
		what.bytes -= part.bytes;
		what.count -= part.count;
		left -= entry->value;
	}
}

/* Where pages are reused, who got them says nothing, unless few of these objects lie there. */
static void add_group(struct survey *survey, size_t index)
{
	const struct census_group *group = &survey->novelties.groups.items[index];
	const struct group_evidence *evidence = &survey->groups.items[index];
	const struct votes *votes = hashmap__get(&survey->holders, group->holder_id);
	const struct votes *stores = stores__of(survey->stores, group->holder);
	struct growth_event what = { group->bytes, group->type, group->holder,
				     .count = group->count };

	if (evidence->reused && evidence->spots.total >= MIN_SPOTS)
		votes = &evidence->spots;
	else if (!evidence->reused && evidence->fresh.total > group->bytes / 2)
		votes = &evidence->fresh;
	what.stored = stores && (!votes || votes->total < MIN_SPOTS);
	share(survey, what, what.stored ? stores : votes ?: &(struct votes){});
}

/* Among objects, what they leave over is the allocator's; so are pages that await the next ones. */
static void add_other_pages(struct survey *survey, u64 object_bytes)
{
	scoped(hashmap__drop) struct hashmap page_bytes = {};
	scoped(hashmap__drop) struct hashmap passing = {}; /* stacks that make temporaries */
	stack_ref unknown = catalog__unknown_owner(survey->catalog);
	struct votes votes = {};
	u64 total = 0;

	vec__for_each(survey->spots, spot)
		if (spot->reused && (!spot->settled || spot->last != spot->first))
			hashmap__slot(&passing, spot->first);
	vec__for_each(survey->runs, run)
		hashmap__slot(&page_bytes, (*run)->address / STRETCH)->value +=
			(u64)(*run)->pages * ARCH_PAGE_SIZE;
	vec__for_each(survey->runs, each) {
		const struct page_run *run = *each;
		u64 pages = hashmap__value(&page_bytes, run->address / STRETCH);
		u64 objects =
			MIN(hashmap__value(&survey->object_bytes, run->address / STRETCH), pages);
		u64 bytes = (u64)run->pages * ARCH_PAGE_SIZE;
		bool spare = objects > pages / 2 ||
			     (run->reused ? hashmap__find(&survey->object_writers, run->owner)
					  : hashmap__find(&passing, run->first));

		total += bytes;
		bytes = part_of(bytes, pages - objects, pages);
		if (bytes)
			votes__add(&votes, spare ? unknown : run->owner, bytes);
	}
	share(survey,
	      (struct growth_event){ .bytes = MIN(votes.total, total - MIN(object_bytes, total)) },
	      &votes);
	votes__free(&votes);
}

static void survey__free(struct survey *survey)
{
	vec__for_each(&survey->groups, group) {
		votes__free(&group->fresh);
		votes__free(&group->spots);
	}
	hashmap__for_each(&survey->holders, entry)
		votes__free(entry->pointer);
	vec__free(&survey->groups);
	hashmap__free_all(&survey->holders);
	hashmap__drop(&survey->object_bytes);
	hashmap__drop(&survey->object_writers);
	novelties__free(&survey->novelties);
}

int growth__measure(struct heap *heap, spot_list *spots, event_list *events)
{
	const struct py_process *process = &heap->watching.image->python;
	scoped(survey__free) struct survey survey = { { .found = on_block },
						      heap->watching.stream->catalog,
						      process->pid,
						      &heap->runs,
						      spots,
						      &heap->stores,
						      .events = events };
	u64 object_bytes = 0;
	int err;

	vec__sort(&heap->runs, compare_runs);
	vec__sort(spots, compare_spots);
	err = census__compare(process, &heap->before, &survey.novelties);
	if (err)
		return err;
	for (size_t i = 0; i < survey.groups.len; i++) {
		add_group(&survey, i);
		object_bytes += survey.novelties.groups.items[i].bytes;
	}
	add_other_pages(&survey, object_bytes);
	return 0;
}
