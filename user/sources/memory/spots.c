// SPDX-License-Identifier: MIT
#include "sources/memory/spots.h"

#include <stdlib.h>

#include "base/clock.h"
#include "proc/pages.h"
#include "proc/proc.h"

/* Spots are so far apart at least, and in a long trace at a share of its time so far. */
#define PERIOD_NS	 (20 * NS_PER_MS)
#define PAGES_APART	 16
#define SPOTS_A_DOUBLING 128

#define MAX_PAGES_TO_FRONT 4096
#define MAX_PAGES_BEYOND   64

/* A spot has settled after so long without a write, and so many of its longest pauses. */
#define QUIET_NS     (100 * NS_PER_MS)
#define QUIET_PAGES  32
#define QUIET_PAUSES 3

#define UNWRITTEN_PAGES 256

/* The first watchpoint waits so long for its spot to settle, and each other eight times longer. */
#define PATIENCE_NS (4 * NS_PER_SEC)

/* A write costs a few microseconds, so one in this time keeps a process within about 1%. */
#define WRITE_NS  (500 * NS_PER_US)
#define CREDIT_NS NS_PER_SEC

/* Writes of one allocation come in a row: it may clear its block, and then fill it. */
#define WRITES_OF_ONE 3

void spots__init(struct spots *spots, struct known_image *image, struct watchpoints *watchpoints,
		 struct runs *runs)
{
	*spots = (struct spots){ image, watchpoints, runs, .begun_ns = runs->stream->now };
	hashmap__slot(&runs->totals, image->number)->pointer = &spots->total;
	watchpoints__join(watchpoints, image->number, image->number);
}

void spots__note_run(struct spots *spots, u32 number)
{
	spots->recent_runs[spots->nr_runs++ % NR_RECENT_RUNS] = number;
}

static void note_write(struct spot *spot, stack_ref stack, bool allocates, struct moment now)
{
	if (!spot->writes++) {
		spot->first = stack;
		spot->first_ns = now.ns;
		spot->written = now;
	}
	if (!spot->reused && allocates && (stack != spot->first || spot->writes > WRITES_OF_ONE)) {
		spot->reused = true;
		spot->reused_ns = now.ns;
	}
	spot->longest_pause.ns =
		MAX(spot->longest_pause.ns, now.ns - MIN(spot->written.ns, now.ns));
	spot->longest_pause.pages = MAX(spot->longest_pause.pages, now.pages - spot->written.pages);
	spot->last = stack;
	spot->written = now;
}

void spots__note_write(struct spots *spots, const struct spot_record *record, stack_ref stack,
		       bool allocates)
{
	struct moment now = { record->where.head.ts, spots->gained };

	spots->spent_ns = MAX(spots->spent_ns, now.ns) + WRITE_NS;
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++) {
		struct watched_spot *watched = &spots->watched[i];

		if (watched->spot.address != record->address)
			continue;
		watched->recent_writes++;
		watched->spot.value = record->value;
		if (record->where.head.detail != SPOT_COLLECTED)
			note_write(&watched->spot, stack, allocates, now);
	}
}

static bool has_settled(const struct spots *spots, const struct spot *spot, u64 now)
{
	return spot->writes && now >= spot->written.ns + QUIET_NS &&
	       spots->gained - spot->written.pages >=
		       MAX(QUIET_PAGES, QUIET_PAUSES * spot->longest_pause.pages);
}

static void retire(struct spots *spots, struct watched_spot *watched, u64 now)
{
	watched->spot.settled = has_settled(spots, &watched->spot, now);
	if (watched->spot.writes)
		vec__push(&spots->past, watched->spot);
	watched->spot = (struct spot){};
}

static void unwatch(struct spots *spots, struct watched_spot *watched)
{
	if (watched->set)
		watchpoints__remove(spots->watchpoints, take(watched->set));
}

static void drop_busiest(struct spots *spots, u64 now)
{
	struct watched_spot *busiest = spots->watched;

	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++)
		if (spots->watched[i].recent_writes > busiest->recent_writes)
			busiest = &spots->watched[i];
	if (!busiest->recent_writes)
		return;
	unwatch(spots, busiest);
	retire(spots, busiest, now);
}

static bool is_done(const struct spots *spots, size_t index, u64 now)
{
	const struct watched_spot *watched = &spots->watched[index];

	if (!watched->spot.address || now >= watched->since.ns + (PATIENCE_NS << 3 * index))
		return true;
	if (watched->spot.writes)
		return has_settled(spots, &watched->spot, now);
	return now >= watched->since.ns + QUIET_NS &&
	       spots->gained >= watched->since.pages + UNWRITTEN_PAGES;
}

/* One of the last runs, by the pages that each still has. */
static const struct page_run *pick_run(const struct spots *spots)
{
	const struct page_run *picked = NULL;
	u32 pages = 0;

	for (size_t i = 0; i < NR_RECENT_RUNS; i++) {
		const struct page_run *run =
			hashmap__get(&spots->runs->by_number, spots->recent_runs[i]);

		if (!run || run->pages <= 0 || !run->address)
			continue;
		pages += run->pages;
		if (arc4random_uniform(pages) < (u32)run->pages)
			picked = run;
	}
	return picked;
}

/*
 * The watchpoint must be there before the page is. Blocks are aligned to two words, and the first
 * word of an object is its reference count, which anyone writes. So a spot is a second word.
 */
static struct spot pick_spot(const struct spots *spots)
{
	scoped(page_table__close) struct page_table table = {};
	const struct page_run *run = pick_run(spots);
	u32 beyond = MIN((spots->gained - spots->placed.pages) / 8, MAX_PAGES_BEYOND);
	u32 pid = spots->image->python.pid;
	u64 page;

	if (!run)
		return (struct spot){};
	page = run->address / ARCH_PAGE_SIZE;
	page += page_table__count_in_a_row(&table, pid, page, MAX_PAGES_TO_FRONT);
	page += arc4random_uniform(beyond);
	if (page_table__count(&table, pid, page, 1))
		return (struct spot){};
	return (struct spot){ page * ARCH_PAGE_SIZE +
				      arc4random_uniform(ARCH_PAGE_SIZE / 16) * UINT64_C(16) + 8,
			      .piecemeal = run->pages <= FEW_PAGES };
}

static int watch(struct spots *spots, struct watched_spot *watched)
{
	struct watchpoint point = { watched->spot.address, sizeof(u64), .by_kernel = true };
	int err = watched->set ? watchpoints__move(spots->watchpoints, watched->set, &point, 1)
			       : watchpoints__set(spots->watchpoints, spots->image->python.pid,
						  spots->image->number, &point, 1, &watched->set);

	if (!err)
		return 0;
	unwatch(spots, watched);
	watched->spot = (struct spot){};
	if (err == -ESRCH || spots->refused)
		return 0;
	spots->refused = true;
	return image__note(spots->runs->stream, spots->image,
			   "no hardware watchpoint could be set, to see who uses a page again");
}

static int place(struct spots *spots, u64 now)
{
	struct watched_spot *oldest = NULL;
	struct spot spot;

	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++)
		if (is_done(spots, i, now) &&
		    (!oldest || spots->watched[i].since.ns < oldest->since.ns))
			oldest = &spots->watched[i];
	spot = oldest ? pick_spot(spots) : (struct spot){};
	if (!spot.address)
		return 0;
	retire(spots, oldest, now);
	oldest->spot = spot;
	oldest->since = spots->placed = (struct moment){ now, spots->gained };
	return watch(spots, oldest);
}

/* Temporaries raise the total and let it fall again. Only a new high of what stays is a gain. */
static void measure_gain(struct spots *spots, u64 now)
{
	s64 kept = spots->total.lowest;

	if (now / NS_PER_SEC != spots->period_ns / NS_PER_SEC) {
		spots->high = spots->high_this_second;
		spots->high_this_second = 0;
	}
	spots->gained += MAX(kept - spots->high, 0);
	spots->high = MAX(spots->high, kept);
	spots->high_this_second = MAX(spots->high_this_second, kept);
	spots->total.lowest = spots->total.now;
	spots->period_ns = now;
}

int spots__tend(struct spots *spots, u64 now)
{
	u64 age = now - MIN(spots->begun_ns, now);

	if (spots->spent_ns > now + CREDIT_NS)
		drop_busiest(spots, now);
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++)
		spots->watched[i].recent_writes = 0;
	if (now < spots->period_ns + PERIOD_NS)
		return 0;
	measure_gain(spots, now);
	if (spots->gained < spots->placed.pages + PAGES_APART ||
	    now < spots->placed.ns + age / SPOTS_A_DOUBLING ||
	    spots->spent_ns > now + CREDIT_NS / 2)
		return 0;
	return place(spots, now);
}

/* What was written may be gone since, or have changed once it was no longer watched. */
static bool still_holds(struct spots *spots, struct page_table *table, int memory,
			const struct spot *spot)
{
	u64 value;

	if (!spot->settled || spots->image->exited)
		return true;
	return page_table__count(table, spots->image->python.pid, spot->address / ARCH_PAGE_SIZE,
				 1) &&
	       pread(memory, &value, sizeof(value), (off_t)spot->address) > 0 &&
	       value == spot->value;
}

void spots__list(struct spots *spots, u64 now, spot_list *list)
{
	u32 tid = spots->placed.ns ? proc__live_thread(spots->image->python.pid) : 0;
	cleanup(close) int memory = tid ? proc__open(tid, "mem") : -1;
	scoped(page_table__close) struct page_table table = {};
	size_t kept = 0;

	vec__for_each(&spots->past, spot)
		if (still_holds(spots, &table, memory, spot))
			vec__push(list, spots->past.items[kept++] = *spot);
	spots->past.len = kept;
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++) {
		struct spot spot = spots->watched[i].spot;

		spot.settled = has_settled(spots, &spot, now);
		spot.watched = true;
		if (spot.writes && still_holds(spots, &table, memory, &spot))
			vec__push(list, spot);
	}
}

void spots__stop_watching(struct spots *spots)
{
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++)
		unwatch(spots, &spots->watched[i]);
}

void spots__end(struct spots *spots)
{
	spots__stop_watching(spots);
	watchpoints__leave(spots->watchpoints, spots->image->number);
	hashmap__remove(&spots->runs->totals, spots->image->number);
}

void spots__free(struct spots *spots)
{
	vec__free(&spots->past);
}
