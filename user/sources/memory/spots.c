// SPDX-License-Identifier: MIT
#include "sources/memory/spots.h"

#include "base/clock.h"
#include "proc/pages.h"
#include "proc/proc.h"

/* Spots are so far apart at least, and in a long trace at a share of its time so far. */
#define PERIOD_NS	 (20 * NS_PER_MS)
#define SPOTS_A_DOUBLING 128

#define MIN_PAGES_GAINED   8
#define MAX_PAGES_TO_FRONT 4096
#define MAX_PAGES_BEYOND   64

/* A spot has settled after so long without a write, and so many of its longest pauses. */
#define QUIET_NS     (100 * NS_PER_MS)
#define QUIET_CPU_NS (25 * NS_PER_MS)
#define QUIET_PAUSES 3

/*
 * One watchpoint goes beyond the last run, to see a page from its start. It does not wait long, as
 * the far end of a heap is the last to be kept. The others go to the oldest pages that may still be
 * in flux, and each waits longer than the one before: the last, as long as the trace has run. One
 * that finds its page at rest may try the front next.
 */
#define AT_THE_FRONT   0
#define LEFT_TO_OTHERS 2
#define PATIENCE_NS    NS_PER_SEC
#define LASTING_NS     (100 * NS_PER_MS)
#define DRAWS	       4

/* A write costs a few microseconds, so one in this time keeps a process within about 1%. */
#define WRITE_NS  (500 * NS_PER_US)
#define CREDIT_NS (250 * NS_PER_MS)

/* One allocation may clear its block and then fill it, and do either byte by byte. */
#define WRITES_OF_ONE 3
#define ONE_WRITE_NS  (100 * NS_PER_US)

void spots__init(struct spots *spots, struct watching *watching, struct runs *runs)
{
	*spots = (struct spots){ watching, runs, watching->image->python.pid,
				 .begun_ns = runs->stream->now };
	clock_getcpuclockid((pid_t)spots->pid, &spots->cpu_clock);
}

/* A large block that the kernel has had back is not reused, though the next has its address. */
void spots__note_run(struct spots *spots, const struct page_run_record *run)
{
	spots->last_run = run->run;
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++) {
		struct spot *spot = &spots->watched[i].spot;

		if (!spot->piecemeal && spot->page_ns && run->address <= spot->address &&
		    run->address / WINDOW_SIZE == spot->address / WINDOW_SIZE)
			*spot = (struct spot){ spot->address, .written = spot->written };
	}
}

static int compare_beginnings(const void *left, const void *right)
{
	return COMPARE((*(struct page_run *const *)left)->begun_ns,
		       (*(struct page_run *const *)right)->begun_ns);
}

void spots__note_runs(struct spots *spots, run_list *runs, u64 now)
{
	vec__sort(runs, compare_beginnings);
	spots->lasting_runs.len = 0;
	vec__for_each(runs, run)
		if ((*run)->address && (*run)->begun_ns + LASTING_NS < now &&
		    (*run)->begun_ns > spots->passed_ns)
			vec__push(&spots->lasting_runs, (*run)->number);
}

static void judge(const struct spots *spots, struct spot *spot)
{
	if (spot->last == spot->first && spot->writes <= WRITES_OF_ONE)
		return;
	if (!spot->reused)
		spot->reused_ns = spot->written.ns;
	spot->reused = MAX(spot->reused, runs__allocated_by(spots->runs, spot->last));
}

static void note_write(const struct spots *spots, struct spot *spot, stack_ref stack,
		       struct moment now)
{
	if (!spot->page_ns) {
		spot->page_ns = now.ns;
		spot->first = stack;
	}
	if (spot->writes && stack == spot->last && now.ns < spot->written.ns + ONE_WRITE_NS)
		return;
	if (!spot->writes++)
		spot->written = now;
	spot->longest_pause.ns =
		MAX(spot->longest_pause.ns, now.ns - MIN(spot->written.ns, now.ns));
	spot->longest_pause.cpu_ns =
		MAX(spot->longest_pause.cpu_ns, now.cpu_ns - spot->written.cpu_ns);
	spot->last = stack;
	spot->written = now;
	judge(spots, spot);
}

void spots__note_write(struct spots *spots, const struct spot_record *record, stack_ref stack)
{
	struct moment now = { record->where.head.ts, spots->cpu_ns };

	spots->spent_ns = MAX(spots->spent_ns, now.ns) + WRITE_NS;
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++) {
		struct watched_spot *watched = &spots->watched[i];

		if (watched->spot.address != record->address)
			continue;
		watched->recent_writes++;
		watched->spot.value = record->value;
		if (record->where.head.detail != SPOT_COLLECTED)
			note_write(spots, &watched->spot, stack, now);
	}
}

static bool is_quiet(const struct spots *spots, const struct spot *spot, u64 now)
{
	return now >= spot->written.ns + QUIET_NS &&
	       spots->cpu_ns - spot->written.cpu_ns >=
		       MAX(QUIET_CPU_NS, QUIET_PAUSES * spot->longest_pause.cpu_ns);
}

static bool has_settled(const struct spots *spots, const struct spot *spot, u64 now)
{
	return spot->writes && is_quiet(spots, spot, now);
}

static void retire(struct spots *spots, struct watched_spot *watched, u64 now)
{
	watched->spot.settled = has_settled(spots, &watched->spot, now);
	if (!watched->at_the_front && (watched->spot.settled || !watched->spot.writes))
		spots->passed_ns = MAX(spots->passed_ns, watched->spot.page_ns);
	if (watched->spot.writes)
		vec__push(&spots->past, watched->spot);
	watched->spot = (struct spot){};
}

static void drop_busiest(struct spots *spots, u64 now)
{
	struct watched_spot *busiest = spots->watched;

	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++)
		if (spots->watched[i].recent_writes > busiest->recent_writes)
			busiest = &spots->watched[i];
	if (!busiest->recent_writes)
		return;
	watching__remove(spots->watching, &busiest->set);
	retire(spots, busiest, now);
}

/* Blocks are aligned to two words. The first may be a reference count, which anyone writes. */
static u64 pick_word(u64 page)
{
	return page * ARCH_PAGE_SIZE + arc4random_uniform(ARCH_PAGE_SIZE / 16) * UINT64_C(16) + 8;
}

static struct spot pick_at_the_front(const struct spots *spots, struct page_table *table)
{
	const struct page_run *run = hashmap__get(&spots->runs->by_number, spots->last_run);
	u32 beyond = MIN(spots->trend.gained / 8, MAX_PAGES_BEYOND);
	u32 pid = spots->pid;
	u64 page;

	if (!run || !run->address || spots->trend.gained < MIN_PAGES_GAINED)
		return (struct spot){};
	page = run->address / ARCH_PAGE_SIZE;
	page += page_table__count_in_a_row(table, pid, page, MAX_PAGES_TO_FRONT);
	page += arc4random_uniform(beyond);
	if (page_table__count(table, pid, page, 1))
		return (struct spot){};
	return (struct spot){ pick_word(page), .piecemeal = run->pages <= FEW_PAGES };
}

/* By pages, and the oldest of a few draws. */
static struct spot pick_lasting(const struct spots *spots)
{
	scoped(vec__release) run_list runs = {};
	u32 pages = 0, index = UINT32_MAX;

	vec__for_each(&spots->lasting_runs, number) {
		struct page_run *run = hashmap__get(&spots->runs->by_number, *number);

		if (run && run->pages > 0 && run->begun_ns > spots->passed_ns) {
			vec__push(&runs, run);
			pages += run->pages;
		}
	}
	for (int i = 0; i < DRAWS; i++) {
		u32 draw = arc4random_uniform(pages);

		index = MIN(index, draw);
	}
	vec__for_each(&runs, each) {
		const struct page_run *run = *each;

		if (index < (u32)run->pages)
			return (struct spot){ pick_word(run->address / ARCH_PAGE_SIZE + index),
					      .page_ns = run->begun_ns, .first = run->first,
					      .piecemeal = run->pages <= FEW_PAGES };
		index -= run->pages;
	}
	return (struct spot){};
}

static u64 patience(const struct spots *spots, size_t index)
{
	u64 age = spots->watched[index].since_ns -
		  MIN(spots->begun_ns, spots->watched[index].since_ns);

	if (spots->watched[index].at_the_front)
		index = AT_THE_FRONT;
	return MAX(PATIENCE_NS * (index + 1), age >> 2 * (NR_WATCHED_SPOTS - 1 - index));
}

/* A quiet spot is watched until there is a better place, since a later phase may reuse it. */
static int place(struct spots *spots, size_t index, bool growing, u64 now)
{
	scoped(page_table__close) struct page_table table = {};
	struct watched_spot *watched = &spots->watched[index];
	bool quiet = !watched->spot.address || is_quiet(spots, &watched->spot, now);
	bool to_the_front =
		index == AT_THE_FRONT || (!watched->spot.writes && arc4random_uniform(2));
	struct spot spot = {};

	if (index == LEFT_TO_OTHERS && spots->leaves_one)
		return 0;
	if (!quiet && now < watched->since_ns + patience(spots, index))
		return 0;
	if (growing)
		spot = to_the_front ? pick_at_the_front(spots, &table) : pick_lasting(spots);
	if (!spot.address && quiet)
		return 0;
	retire(spots, watched, now);
	if (!spot.address) {
		watching__remove(spots->watching, &watched->set);
		return 0;
	}
	watched->at_the_front = to_the_front;
	if (to_the_front)
		spots->trend.gained = 0;
	watched->spot = spot;
	watched->spot.written = (struct moment){ now, spots->cpu_ns };
	watched->since_ns = spots->placed_ns = now;
	return watching__set(spots->watching, &watched->set, spot.address);
}

int spots__tend(struct spots *spots, u64 now)
{
	u64 age = now - MIN(spots->begun_ns, now);
	bool growing;
	int err = 0;

	if (spots->spent_ns > now + CREDIT_NS)
		drop_busiest(spots, now);
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++)
		spots->watched[i].recent_writes = 0;
	if (now < spots->period_ns + PERIOD_NS)
		return 0;
	spots->period_ns = now;
	trend__end_period(&spots->trend, now);
	growing = trend__is_rising(&spots->trend, age, now);
	if (growing || spots->placed_ns)
		spots->cpu_ns = MAX(spots->cpu_ns, clock__read(spots->cpu_clock));
	if (now < spots->placed_ns + age / SPOTS_A_DOUBLING ||
	    spots->spent_ns > now + CREDIT_NS / 2)
		return 0;
	for (size_t i = 0; i < NR_WATCHED_SPOTS && spots->placed_ns != now; i++)
		err = place(spots, spots->turn++ % NR_WATCHED_SPOTS, growing, now);
	return err;
}

/* What was written may be gone since, or have changed once it was no longer watched. */
static bool still_holds(struct spots *spots, struct page_table *table, int memory,
			const struct spot *spot)
{
	u64 value;

	if (!spot->settled || spots->watching->image->exited)
		return true;
	return page_table__count(table, spots->pid, spot->address / ARCH_PAGE_SIZE, 1) &&
	       pread(memory, &value, sizeof(value), (off_t)spot->address) > 0 &&
	       value == spot->value;
}

void spots__list(struct spots *spots, u64 now, spot_list *list)
{
	u32 tid = spots->placed_ns ? proc__live_thread(spots->pid) : 0;
	cleanup(close) int memory = tid ? proc__open(tid, "mem") : -1;
	scoped(page_table__close) struct page_table table = {};
	size_t kept = 0;

	vec__for_each(&spots->past, spot)
		if (still_holds(spots, &table, memory, spot))
			vec__push(list, spots->past.items[kept++] = *spot);
	spots->past.len = kept;
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++) {
		struct spot spot = spots->watched[i].spot;

		if (spot.writes)
			judge(spots, &spot);
		spot.settled = has_settled(spots, &spot, now);
		spot.watched = true;
		if (spot.writes && still_holds(spots, &table, memory, &spot))
			vec__push(list, spot);
	}
}

void spots__stop_watching(struct spots *spots)
{
	for (size_t i = 0; i < NR_WATCHED_SPOTS; i++)
		watching__remove(spots->watching, &spots->watched[i].set);
}

void spots__free(struct spots *spots)
{
	vec__free(&spots->past);
	vec__free(&spots->lasting_runs);
}
