// SPDX-License-Identifier: MIT
/* Charges the pages that exist to the stacks whose data is in them, and tells what has grown. */
#include "attach/follower.h"
#include "base/clock.h"
#include "base/error.h"
#include "decode/stacks.h"
#include "kernel/features.h"
#include "notification.h"
#include "sources/memory/growth.h"
#include "sources/memory/owners.h"
#include "sources/source.h"

/* Owners are worked out at most this often, and for a twentieth of the time. */
#define CHARGE_NS     (250 * NS_PER_MS)
#define CHARGE_PAUSES 20

#define FIRST_CENSUS_NS (500 * NS_PER_MS)
#define CENSUS_PAUSES	8

/* A program's processes end one after the other. Those that do so within this time all count. */
#define ENDING_NS (3 * NS_PER_SEC)

struct memory {
	struct runs runs;
	u64 charge_ns, census_ns; /* the earliest for the next */

	/* Stacks by signature. */
	struct hashmap recent, older;
	u64 recent_ns; /* when those began */

	event_list at_exits; /* the growth of processes that have ended, stamped with when */
};

static bool of_growth(const struct source_state *self)
{
	return self->opts->extra_events & EXTRA_GROWTH;
}

static stack_ref stack_of(struct source_state *self, const struct signed_record *record)
{
	struct memory *memory = self->own;
	struct hashmap *recent = &memory->recent, *older = &memory->older;
	const struct hashmap_entry *known;

	if (record->head.ts > memory->recent_ns + 4 * (u64)SIGNATURE_LIFE_NS) {
		hashmap__drop(older);
		*older = *recent;
		*recent = (struct hashmap){};
		memory->recent_ns = record->head.ts;
	}
	if (record->head.stack) {
		stack_ref stack = stacks__take(self->stream, &record->head);

		hashmap__slot(recent, record->signature)->value = stack;
	}
	known = hashmap__find(recent, record->signature) ?: hashmap__find(older, record->signature);
	return known ? known->value : 0;
}

static int decode_run(struct source_state *self, const struct record *record, size_t size)
{
	const struct page_run_record *run = (const void *)record;
	struct heap *heap = hashmap__get(&self->images, record->who.image);

	runs__begin(&((struct memory *)self->own)->runs, run, stack_of(self, &run->where));
	if (heap)
		spots__note_run(&heap->spots, run);
	return 0;
}

static int decode_count(struct source_state *self, const struct record *record, size_t size)
{
	return runs__count(&((struct memory *)self->own)->runs, (const void *)record);
}

static int decode_spot(struct source_state *self, const struct record *record, size_t size)
{
	const struct spot_record *spot = (const void *)record;
	struct heap *heap = hashmap__get(&self->images, record->who.image);
	stack_ref stack = stack_of(self, &spot->where);

	if (!heap)
		return 0;
	spots__note_write(&heap->spots, spot, stack);
	stores__note_write(&heap->stores, spot, stack);
	return 0;
}

static void list_runs(struct source_state *self)
{
	hashmap__for_each(&self->images, entry)
		((struct heap *)entry->pointer)->runs.len = 0;
	hashmap__for_each(&((struct memory *)self->own)->runs.by_number, entry) {
		struct page_run *run = entry->pointer;
		struct heap *heap = hashmap__get(&self->images, run->who.image);

		if (heap && run->pages > 0)
			vec__push(&heap->runs, run);
	}
}

/* With `growth`, also appends that there. */
static int charge(struct source_state *self, struct heap *heap, u64 now, event_list *growth)
{
	scoped(vec__release) spot_list spots = {};
	int err;

	spots__note_runs(&heap->spots, &heap->runs, now);
	spots__list(&heap->spots, now, &spots);
	err = owners__charge(heap->spots.runs, &heap->runs, &spots, now);
	if (err || !growth || heap->surveyed || !growth__measure(heap, &spots, growth))
		return err;
	return image__note(self->stream, heap->watching.image, error__message());
}

static int charge_all(struct source_state *self, u64 now, event_list *growth)
{
	int err = 0;

	list_runs(self);
	hashmap__for_each(&self->images, entry)
		err = err ?: charge(self, entry->pointer, now, growth);
	return err;
}

static void drop_events(event_list *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(events->items[i]);
	events->len -= count;
	if (events->len)
		memmove(events->items, events->items + count, events->len * sizeof(struct event *));
}

static void free_events(event_list *events)
{
	drop_events(events, events->len);
	vec__free(events);
}

static void forget_early_exits(struct memory *memory, u64 now)
{
	drop_events(&memory->at_exits,
		    vec__count_while(&memory->at_exits, event, (*event)->ts + ENDING_NS < now));
}

static int decode_finalize(struct source_state *self, const struct record *record, size_t size)
{
	struct heap *heap = hashmap__get(&self->images, record->who.image);
	event_list *at_exits = &((struct memory *)self->own)->at_exits;
	size_t first = at_exits->len;
	int err = 0;

	if (heap) {
		list_runs(self);
		err = charge(self, heap, record->ts, at_exits);
		heap->surveyed = true;
	}
	for (size_t i = first; i < at_exits->len; i++)
		at_exits->items[i]->ts = record->ts;
	if (!err && clock__now() > record->ts + MAX_HOLD_NS)
		err = stream__note(self->stream, &record->who,
				   "a process began to free its objects before all were counted");
	follower__release(self->all->follower, ((const struct finalize_record *)record)->ticket);
	forget_early_exits(self->own, record->ts);
	return err;
}

static int push_all(struct stream *stream, const event_list *events, u64 now)
{
	int err = 0;

	vec__for_each(events, each) {
		struct event event = **each;

		event.ts = now;
		err = err ?: stream__push(stream, &event);
	}
	return err;
}

static int report(struct source_state *self, u64 now)
{
	scoped(free_events) event_list growth = {};
	struct memory *memory = self->own;

	if (self->images.len)
		forget_early_exits(memory, now);
	return charge_all(self, now, of_growth(self) ? &growth : NULL) ?: push_all(self->stream, &growth, now) ?: push_all(self->stream, &memory->at_exits, now);
}

/* Each time that its age has doubled, a census shows which of a heap's containers grow. */
static void look_for_containers(struct memory *memory, struct heap *heap, u64 now)
{
	scoped(novelties__free) struct novelties novelties = {};
	u64 start = clock__now();

	if (!census__compare(&heap->watching.image->python, &heap->before, &novelties))
		stores__choose(&heap->stores, &novelties);
	heap->next_census_ns = now + MAX(FIRST_CENSUS_NS, now - MIN(heap->spots.begun_ns, now));
	memory->census_ns = now + CENSUS_PAUSES * (clock__now() - start);
}

static int tend_heap(struct source_state *self, struct heap *heap, u64 now)
{
	struct memory *memory = self->own;

	if (of_growth(self) && !heap->surveyed &&
	    now >= MAX(heap->next_census_ns, memory->census_ns))
		look_for_containers(memory, heap, now);
	return spots__tend(&heap->spots, now) ?: stores__tend(&heap->stores, &heap->watching, now);
}

static int tend(struct source_state *self, u64 now)
{
	struct memory *memory = self->own;
	int err = runs__tend(&memory->runs, now);
	u64 start;

	follower__say_ready(self->all->follower, now);
	hashmap__for_each(&self->images, entry)
		err = err ?: tend_heap(self, entry->pointer, now);
	if (err || now < memory->charge_ns)
		return err;
	start = clock__now();
	err = charge_all(self, now, NULL);
	memory->charge_ns = now + MAX(CHARGE_NS, CHARGE_PAUSES * (clock__now() - start));
	return err;
}

/* A child's own heap has moved on by now, and its parent's is more like what it began with. */
static int take_census(struct source_state *self, struct heap *heap,
		       const struct known_image *parent)
{
	u64 start = clock__now(), end;
	int err = parent ? census__take(&parent->python, &heap->before) : 0;

	if (err || (!parent && !self->opts->target.command))
		err = census__take(&heap->watching.image->python, &heap->before);
	end = clock__now();
	heap->next_census_ns = end + MAX(FIRST_CENSUS_NS, end - start);
	heap->surveyed = err;
	return err ? image__note(self->stream, heap->watching.image, error__message()) : 0;
}

static int add_heap(struct source_state *self, struct known_image *image,
		    const struct known_image *parent)
{
	struct runs *runs = &((struct memory *)self->own)->runs;
	struct heap *heap;

	if (hashmap__find(&self->images, image->number))
		return 0;
	heap = source__image(self, image->number);
	self->programs->watchpoints.program = programs__get(self->programs, on_spot_written);
	heap->watching =
		(struct watching){ self->stream, image, .all = &self->programs->watchpoints };
	watchpoints__join(heap->watching.all, image->number, image->number);
	spots__init(&heap->spots, &heap->watching, runs);
	heap->spots.leaves_one = of_growth(self);
	hashmap__slot(&runs->totals, image->number)->pointer = &heap->spots.trend.total;
	return of_growth(self) ? take_census(self, heap, parent) : 0;
}

static int found(struct source_state *self, struct known_image *image)
{
	return add_heap(self, image, NULL);
}

static void stop_watching(struct heap *heap)
{
	spots__stop_watching(&heap->spots);
	watching__remove(&heap->watching, &heap->stores.set);
}

static int image_ended(struct source_state *self, struct known_image *image, u64 now)
{
	struct heap *heap = hashmap__get(&self->images, image->number);

	if (!heap)
		return 0;
	stop_watching(heap);
	watchpoints__leave(heap->watching.all, image->number);
	hashmap__remove(&heap->spots.runs->totals, image->number);
	if (!of_growth(self) || heap->surveyed)
		return 0;
	return image__note(
		self->stream, image,
		"a process was killed, or called exec or os._exit(), so its growth is not known");
}

static void detach(struct source_state *self)
{
	hashmap__for_each(&self->images, entry)
		stop_watching(entry->pointer);
}

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan)
{
	if (plan && of_growth(self))
		binary__add_sites(binary, PROBES_EVENTS, programs__get(self->programs, on_finalize),
				  plan, SITES_FINALIZE, "ends of programs");
}

static void release_heap(void *state)
{
	struct heap *heap = state;

	spots__free(&heap->spots);
	vec__free(&heap->runs);
	census__free(&heap->before);
	stores__free(&heap->stores);
}

static void release(void *own)
{
	struct memory *memory = own;

	runs__free(&memory->runs);
	hashmap__drop(&memory->recent);
	hashmap__drop(&memory->older);
	free_events(&memory->at_exits);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (!(self->opts->extra_events & EXTRA_MEMORY))
		return false;
	((struct memory *)self->own)->runs.stream = self->stream;
	programs__expect(programs, TRAFFIC_HEAVY);
	programs__pick(programs, on_user_fault);
#if ARCH_HAS_FAULT_TRACEPOINTS
	programs__pick(programs, on_kernel_fault);
#endif
	programs->bpf->rodata->page_shift = __builtin_ctz(ARCH_PAGE_SIZE);
	programs__pick(programs, on_page_alloc);
	programs__pick(programs, on_file_page);
	programs__pick(programs, on_page_free);
	programs__pick(programs, on_spot_written);
	if (features__has_tracepoint("mm_migrate_pages_start")) {
		programs__pick(programs, on_migration);
		programs__pick(programs, on_migration_end);
	}
	if (self->opts->extra_events & EXTRA_GROWTH) {
		programs__pick(programs, on_finalize);
		programs->uprobes = true;
	}

	/* Twice the machine's, since a container may be told less, and memory can be added. */
	bpf_map__set_max_entries(programs->bpf->maps.page_groups,
				 2 * sysconf(_SC_PHYS_PAGES) / GROUP_PAGES);
	return true;
}

const struct source memory_source = {
	.choose = choose,
	.decode = { [RECORD_PAGE_RUN] = decode_run,
		    [RECORD_PAGE_COUNT] = decode_count,
		    [RECORD_SPOT] = decode_spot,
		    [RECORD_FINALIZE] = decode_finalize },
	.add_probes = add_probes,
	.found = found,
	.forked = add_heap,
	.image_ended = image_ended,
	.tend = tend,
	.requested = report,
	.detach = detach,
	.finish = report,
	.own = { sizeof(struct memory), release },
	.image = { sizeof(struct heap), release_heap },
};
