// SPDX-License-Identifier: MIT
#include "sources/memory/owners.h"

#include "base/clock.h"

#define MAX_NEIGHBOURS 64

/* Pages that have not outlasted a few rounds of reuse may be a temporary's own. */
#define MIN_AGE_NS (100 * NS_PER_MS)
#define MIN_PAUSES 3

/* One spot may have been in a block's padding, which its owner never wrote. */
#define MIN_WITNESSES 2

struct testimony {
	struct runs *runs;
	const spot_list *spots;
	struct hashmap kept, passed_on; /* by line: spots where it was last, and only first */
};

static int compare_times(const void *left, const void *right)
{
	return COMPARE(((const struct spot *)left)->page_ns, ((const struct spot *)right)->page_ns);
}

static bool speaks_for(const struct runs *all, const struct spot *spot, const struct page_run *run)
{
	/* Such reuse is by the same piece of work, as when a module is imported. */
	bool is_brief = spot->reused && spot->written.ns < spot->page_ns + MIN_AGE_NS;

	if (spot->reused && spot->reused < block_size__of(run->pages))
		return false;
	if (!spot->settled && (!spot->reused || run->begun_ns < spot->reused_ns))
		return false;
	return (spot->piecemeal && run->pages <= FEW_PAGES && !is_brief) ||
	       runs__line_of(all, spot->first) == runs__line_of(all, run->first);
}

/* One that is still being reused gives way to one that tells how that ends. */
static const struct spot *nearest(const struct testimony *testimony, const struct page_run *run)
{
	const struct spot *all = testimony->spots->items, *unsettled = NULL;
	size_t after = vec__count_while(testimony->spots, spot, spot->page_ns < run->begun_ns);
	size_t before = after;

	for (size_t i = 0; i < MIN(testimony->spots->len, MAX_NEIGHBOURS); i++) {
		bool later = !before || (after < testimony->spots->len &&
					 all[after].page_ns - run->begun_ns <
						 run->begun_ns - all[before - 1].page_ns);
		const struct spot *spot = later ? &all[after++] : &all[--before];

		if (!speaks_for(testimony->runs, spot, run))
			continue;
		if (spot->settled && (spot->reused || !unsettled))
			return spot;
		if (!spot->settled)
			unsettled = unsettled ?: spot;
	}
	return unsettled;
}

static bool is_witnessed(const struct testimony *testimony, const struct hashmap *counts,
			 stack_ref stack)
{
	return hashmap__value(counts, runs__line_of(testimony->runs, stack)) >= MIN_WITNESSES;
}

/* Where a maker of temporaries was last, the memory is free. */
static stack_ref owner_by(const struct testimony *testimony, const struct spot *spot)
{
	if (spot->settled &&
	    (spot->last == spot->first ? !is_witnessed(testimony, &testimony->passed_on, spot->last)
				       : is_witnessed(testimony, &testimony->kept, spot->last)))
		return spot->last;
	return catalog__unknown_owner(testimony->runs->stream->catalog);
}

static int charge(struct testimony *testimony, struct page_run *run, u64 now)
{
	const struct spot *spot = run->address ? nearest(testimony, run) : NULL;

	if (!spot || now < run->begun_ns + MAX(MIN_AGE_NS, MIN_PAUSES * spot->longest_pause.ns))
		return 0;
	run->reused = spot->reused;
	if (!spot->reused)
		return runs__hand_over(testimony->runs, run, run->first, run->begun_ns);
	return runs__hand_over(testimony->runs, run, owner_by(testimony, spot),
			       MAX(run->begun_ns, spot->settled ? spot->written.ns : 0));
}

int owners__charge(struct runs *all, const run_list *runs, spot_list *spots, u64 now)
{
	struct testimony testimony = { all, .spots = spots };
	int err = 0;

	vec__sort(spots, compare_times);
	vec__for_each(spots, spot) {
		u64 first = runs__line_of(all, spot->first), last = runs__line_of(all, spot->last);

		if (!spot->settled || !spot->reused)
			continue;
		hashmap__slot(&testimony.kept, last)->value++;
		hashmap__slot(&testimony.passed_on, first)->value += first != last;
	}
	vec__for_each(runs, run)
		err = err ?: charge(&testimony, *run, now);
	hashmap__drop(&testimony.kept);
	hashmap__drop(&testimony.passed_on);
	return err;
}
