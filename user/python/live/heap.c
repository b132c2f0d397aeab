// SPDX-License-Identifier: MIT
#include "python/live/heap.h"

#include "arch/arch.h"
#include "base/alloc.h"
#include "base/hashmap.h"
#include "proc/proc.h"
#include "proc/regions.h"

#define BATCH_PAGES  512
#define PAGE_PRESENT (UINT64_C(1) << 63)

/* Such a mapping is address space that was set aside, as by a sanitizer. */
#define MAX_MAPPING (UINT64_C(1) << 40)

struct scan {
	struct hashmap types;
	u64 lowest, highest;
	u32 type_offset;
	int pagemap, memory; /* process_vm_readv() would pin pages, which unshares them */
	u64 *words;
	object_list *found;
};

static void scan_pages(struct scan *scan, u64 address, size_t count)
{
	ssize_t size = pread(scan->memory, scan->words, count * ARCH_PAGE_SIZE, (off_t)address);

	/* The reference count comes before the type, perhaps on the page before. */
	for (ssize_t i = 0; i < size / (ssize_t)sizeof(u64); i++)
		if (scan->words[i] - scan->lowest <= scan->highest - scan->lowest &&
		    hashmap__find(&scan->types, scan->words[i]) && (!i || scan->words[i - 1]))
			vec__push(scan->found, address + i * sizeof(u64) - scan->type_offset);
}

static void scan_batch(struct scan *scan, u64 address, size_t count)
{
	u64 entries[BATCH_PAGES] = {};

	if (pread(scan->pagemap, entries, count * sizeof(u64),
		  (off_t)(address / ARCH_PAGE_SIZE * sizeof(u64))) < 0)
		return;
	for (size_t first = 0, end; first < count; first = end + 1) {
		for (end = first; end < count && entries[end] & PAGE_PRESENT;)
			end++;
		if (end > first)
			scan_pages(scan, address + first * ARCH_PAGE_SIZE, end - first);
	}
}

static void scan_region(struct scan *scan, const struct region *region)
{
	if (!region->anonymous || region->end - region->start > MAX_MAPPING)
		return;
	for (u64 at = region->start; at < region->end; at += (u64)BATCH_PAGES * ARCH_PAGE_SIZE)
		scan_batch(scan, at, MIN((region->end - at) / ARCH_PAGE_SIZE, BATCH_PAGES));
}

int heap__find(const struct remote *remote, const u64 *types, size_t count, object_list *found)
{
	cleanup(close) int pagemap = proc__open(remote->tid, "pagemap");
	cleanup(close) int memory = proc__open(remote->tid, "mem");
	cleanup(free) u64 *words = xreallocarray(NULL, BATCH_PAGES, ARCH_PAGE_SIZE);
	struct scan scan = { {},      UINT64_MAX, 0,	 remote->layout->object_type,
			     pagemap, memory,	  words, found };
	scoped(vec__release) region_list regions = {};
	int err = MIN(MIN(pagemap, memory), 0) ?: regions__read(remote->tid, &regions);

	for (size_t i = 0; i < count; i++) {
		hashmap__slot(&scan.types, types[i]);
		scan.lowest = MIN(scan.lowest, types[i]);
		scan.highest = MAX(scan.highest, types[i]);
	}
	vec__for_each(&regions, region)
		scan_region(&scan, region);
	hashmap__drop(&scan.types);
	return err;
}
