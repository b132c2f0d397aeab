// SPDX-License-Identifier: MIT
#include "python/live/heap.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "base/error.h"
#include "proc/proc.h"

#define BATCH_PAGES  512
#define PAGE_PRESENT (UINT64_C(1) << 63)

/* Such a mapping is address space that was set aside, as by a sanitizer. */
#define MAX_MAPPING (UINT64_C(1) << 40)

struct scan {
	u64 type;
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
		if (scan->words[i] == scan->type && (!i || scan->words[i - 1]))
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

static void scan_mapping(struct scan *scan, const char *line)
{
	u64 start, end, inode;

	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " rw-p %*x %*s %" SCNu64, &start, &end, &inode) !=
		    3 ||
	    inode || end - start > MAX_MAPPING)
		return;
	for (; start < end; start += (u64)BATCH_PAGES * ARCH_PAGE_SIZE)
		scan_batch(scan, start, MIN((end - start) / ARCH_PAGE_SIZE, BATCH_PAGES));
}

static int open_file(u32 tid, const char *name)
{
	cleanup(free) char *path = xasprintf("/proc/%u/%s", tid, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? fail_errno("cannot open %s", path) : fd;
}

int heap__find(const struct remote *remote, u64 type, object_list *found)
{
	cleanup(close) int pagemap = open_file(remote->tid, "pagemap");
	cleanup(close) int memory = open_file(remote->tid, "mem");
	cleanup(free) u64 *words = xreallocarray(NULL, BATCH_PAGES, ARCH_PAGE_SIZE);
	struct scan scan = { type, remote->layout->object_type, pagemap, memory, words, found };
	scoped(strbuf__free) struct strbuf maps = {};
	int err = MIN(MIN(pagemap, memory), 0) ?: proc__read(remote->tid, "maps", &maps);

	for (char *rest = maps.data; !err && rest;)
		scan_mapping(&scan, strsep(&rest, "\n"));
	return err;
}
