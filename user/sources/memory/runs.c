// SPDX-License-Identifier: MIT
#include "sources/memory/runs.h"

#include "base/clock.h"
#include "proc/pages.h"

/* A run can get more pages for a while after it has lost its last. */
#define SWEEP_NS NS_PER_SEC

/* Moved pages are looked for at most this often, and for a twentieth of the time. */
#define CHECK_NS     (10 * NS_PER_MS)
#define CHECK_PAUSES 20

static struct page_run *run_of(struct runs *runs, u32 number)
{
	return hashmap__object(&runs->by_number, number, sizeof(struct page_run));
}

u64 runs__line_of(const struct runs *runs, stack_ref ref)
{
	struct stack stack = catalog__stack(runs->stream->catalog, ref);
	const struct frame *frame = stack.len ? &stack.frames[stack.len - 1] : NULL;

	return frame ? hashmap__pair(frame->function, frame->line) : 0;
}

void runs__begin(struct runs *runs, const struct page_run_record *record, stack_ref stack)
{
	struct page_run *run = run_of(runs, record->run);

	/* Only after four billion others can it have pages already. Those stay whose they are. */
	if (run->pages <= 0)
		*run = (struct page_run){ record->address,
					  record->where.head.ts,
					  record->run,
					  record->where.head.who,
					  stack,
					  stack,
					  .pages = run->pages };
	vec__push(&runs->emptied, record->run);
	if (!runs__allocated_by(runs, stack))
		hashmap__slot(&runs->lines, runs__line_of(runs, stack))->value = BLOCK_SMALL;
}

static int change(struct runs *runs, u32 number, s32 pages, u64 now)
{
	struct page_run *run = run_of(runs, number);
	struct event event = { EVENT_MEMORY, run->who.pid, run->who.tid, run->owner, .ts = now };
	struct page_total *total = hashmap__get(&runs->totals, run->who.image);

	event.memory.bytes =
		(s64)(MAX(run->pages + pages, 0) - MAX(run->pages, 0)) * ARCH_PAGE_SIZE;
	if (run->pages <= FEW_PAGES && run->pages + pages > FEW_PAGES)
		hashmap__slot(&runs->lines, runs__line_of(runs, run->first))->value = BLOCK_LARGE;
	run->pages += pages;
	if (total) {
		total->now += event.memory.bytes / ARCH_PAGE_SIZE;
		total->lowest = MIN(total->lowest, total->now);
	}
	if (!run->pages)
		vec__push(&runs->emptied, number);
	return event.memory.bytes ? stream__push(runs->stream, &event) : 0;
}

int runs__count(struct runs *runs, const struct page_count_record *record)
{
	if (record->head.detail != PAGES_MAYBE_MOVED)
		return change(runs, record->run, record->pages, record->head.ts);
	run_of(runs, record->run)->moved -= record->pages;
	runs->any_moved = true;
	return 0;
}

int runs__hand_over(struct runs *runs, struct page_run *run, stack_ref owner, u64 since_ns)
{
	struct event event = { EVENT_REUSE, run->who.pid, run->who.tid, .stack = owner };

	event.reuse =
		(struct reuse_event){ (u64)run->pages * ARCH_PAGE_SIZE, run->owner, since_ns };
	run->owner = owner;
	return owner == event.reuse.from ? 0 : stream__push(runs->stream, &event);
}

static void sweep(struct runs *runs)
{
	vec__for_each(&runs->long_empty, number) {
		const struct page_run *run = hashmap__get(&runs->by_number, *number);

		if (run && !run->pages && !run->moved)
			free(hashmap__remove(&runs->by_number, *number));
	}
	vec__free(&runs->long_empty);
	runs->long_empty = runs->emptied;
	runs->emptied = (typeof(runs->emptied)){};
}

static u64 place_of(const struct page_run *run)
{
	return run->address / WINDOW_SIZE << 23 | run->who.pid;
}

/* A huge page reaches over several, of which the one with its address stands for all. */
static s32 windows_of(const struct page_run *run)
{
	return MAX(howmany(run->pages, WINDOW_PAGES), 1);
}

static bool has_ended(struct runs *runs, const struct page_run *run)
{
	const struct known_image *image = images__find(runs->stream, run->who.image);

	return !image || image->exited;
}

/* For each window with moved pages: how many more are charged there than the process has. */
static void find_excess(struct runs *runs, struct hashmap *excess)
{
	scoped(page_table__close) struct page_table table = {};

	hashmap__for_each(&runs->by_number, entry) {
		const struct page_run *run = entry->pointer;

		if (run->moved && run->address && !hashmap__find(excess, place_of(run)))
			hashmap__slot(excess, place_of(run))->value = -(u64)page_table__count(
				&table, run->who.pid, run->address / WINDOW_SIZE * WINDOW_PAGES,
				WINDOW_PAGES);
	}
	hashmap__for_each(&runs->by_number, entry) {
		const struct page_run *run = entry->pointer;
		struct hashmap_entry *window = hashmap__find(excess, place_of(run));

		if (window)
			window->value += run->pages / windows_of(run);
	}
}

/* Compaction and khugepaged copy a page and free the old one. So does swapping, without a copy. */
static void check_moved(struct runs *runs)
{
	scoped(hashmap__drop) struct hashmap excess = {};

	find_excess(runs, &excess);
	runs->any_moved = false;
	hashmap__for_each(&runs->by_number, entry) {
		struct page_run *run = entry->pointer;
		struct hashmap_entry *window = hashmap__find(&excess, place_of(run));
		s32 gone = 0;

		if (!run->moved)
			continue;
		if (has_ended(runs, run)) {
			gone = run->moved;
		} else if (window && (s64)window->value > 0) {
			gone = MIN(run->moved, (s32)window->value * windows_of(run));
			window->value -= gone / windows_of(run);
		}
		run->moved -= gone;
		runs->any_moved |= run->moved;
		if (gone)
			vec__push(&runs->gone, (struct gone_pages){ entry->key, gone });
	}
}

/* A check sees the present, which the stream reaches a little later. */
static int tend_moved(struct runs *runs, u64 now)
{
	u64 start = clock__now();
	int err = 0;

	if (now < runs->checked_ns)
		return 0;
	vec__for_each(&runs->gone, gone)
		err = err ?: change(runs, gone->run, -gone->pages, now);
	runs->gone.len = 0;
	if (!runs->any_moved || now < runs->check_ns)
		return err;
	check_moved(runs);
	runs->checked_ns = clock__now();
	runs->check_ns = now + MAX(CHECK_NS, CHECK_PAUSES * (runs->checked_ns - start));
	return err;
}

int runs__tend(struct runs *runs, u64 now)
{
	if (now >= runs->sweep_ns) {
		sweep(runs);
		runs->sweep_ns = now + SWEEP_NS;
	}
	return tend_moved(runs, now);
}

void runs__free(struct runs *runs)
{
	hashmap__free_all(&runs->by_number);
	hashmap__drop(&runs->lines);
	hashmap__drop(&runs->totals);
	vec__free(&runs->gone);
	vec__free(&runs->emptied);
	vec__free(&runs->long_empty);
}
