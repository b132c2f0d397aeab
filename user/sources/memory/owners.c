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
	struct catalog *catalog;
	const spot_list *spots;
	struct hashmap witnesses; /* by the line that was last to write */
};

u64 owners__line_of(const struct catalog *catalog, stack_ref ref)
{
	struct stack stack = catalog__stack(catalog, ref);
	const struct frame *frame = stack.len ? &stack.frames[stack.len - 1] : NULL;

	return frame ? hashmap__pair(frame->function, frame->line) : 0;
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(((const struct spot *)left)->first_ns,
		       ((const struct spot *)right)->first_ns);
}

static bool speaks_for(const struct catalog *catalog, const struct spot *spot,
		       const struct page_run *run)
{
	if (!spot->settled && (!spot->reused || run->begun_ns < spot->reused_ns))
		return false;
	return (spot->piecemeal && run->pages <= FEW_PAGES) ||
	       owners__line_of(catalog, spot->first) == owners__line_of(catalog, run->first);
}

/* One that is still being reused gives way to one that tells how that ends. */
static const struct spot *nearest(const struct testimony *testimony, const struct page_run *run)
{
	const struct spot *all = testimony->spots->items, *unsettled = NULL;
	size_t after = vec__count_while(testimony->spots, spot, spot->first_ns < run->begun_ns);
	size_t before = after;

	for (size_t i = 0; i < MIN(testimony->spots->len, MAX_NEIGHBOURS); i++) {
		bool later = !before || (after < testimony->spots->len &&
					 all[after].first_ns - run->begun_ns <
						 run->begun_ns - all[before - 1].first_ns);
		const struct spot *spot = later ? &all[after++] : &all[--before];

		if (!speaks_for(testimony->catalog, spot, run))
			continue;
		if (spot->settled && (spot->reused || !unsettled))
			return spot;
		if (!spot->settled)
			unsettled = unsettled ?: spot;
	}
	return unsettled;
}

static stack_ref owner_by(struct testimony *testimony, const struct spot *spot)
{
	u64 line = owners__line_of(testimony->catalog, spot->last);

	if (spot->settled && hashmap__slot(&testimony->witnesses, line)->value >= MIN_WITNESSES)
		return spot->last;
	return catalog__unknown_owner(testimony->catalog);
}

static int charge(struct runs *all, struct testimony *testimony, struct page_run *run, u64 now)
{
	const struct spot *spot = run->address ? nearest(testimony, run) : NULL;

	if (!spot || now < run->begun_ns + MAX(MIN_AGE_NS, MIN_PAUSES * spot->longest_pause.ns))
		return 0;
	run->reused = spot->reused;
	if (!spot->reused)
		return runs__hand_over(all, run, run->first, run->begun_ns);
	return runs__hand_over(all, run, owner_by(testimony, spot),
			       MAX(run->begun_ns, spot->settled ? spot->written.ns : 0));
}

int owners__charge(struct runs *all, const run_list *runs, spot_list *spots, u64 now)
{
	struct testimony testimony = { all->stream->catalog, .spots = spots };
	int err = 0;

	vec__sort(spots, compare_times);
	vec__for_each(spots, spot)
		if (spot->settled && spot->reused)
			hashmap__slot(&testimony.witnesses,
				      owners__line_of(testimony.catalog, spot->last))
				->value++;
	vec__for_each(runs, run)
		err = err ?: charge(all, &testimony, *run, now);
	hashmap__drop(&testimony.witnesses);
	return err;
}
