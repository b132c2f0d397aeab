// SPDX-License-Identifier: MIT
#include "proc/pages.h"

#include <fcntl.h>

#include "proc/proc.h"

#define PAGE_PRESENT (UINT64_C(1) << 63)

static void open_for(struct page_table *table, u32 pid)
{
	char path[32];

	page_table__close(table);
	snprintf(path, sizeof(path), "/proc/%u/pagemap", proc__live_thread(pid));
	*table = (struct page_table){ pid, open(path, O_RDONLY | O_CLOEXEC) };
}

u64 page_table__count(struct page_table *table, u32 pid, u64 first, u64 count)
{
	u64 entries[512], present = 0;

	if (table->pid != pid)
		open_for(table, pid);
	for (u64 done = 0; done < count; done += ARRAY_SIZE(entries)) {
		ssize_t size = pread(table->fd, entries,
				     MIN(count - done, ARRAY_SIZE(entries)) * sizeof(u64),
				     (off_t)((first + done) * sizeof(u64)));

		if (size <= 0)
			break;
		for (size_t i = 0; i < size / sizeof(u64); i++)
			present += !!(entries[i] & PAGE_PRESENT);
	}
	return present;
}

void page_table__close(struct page_table *table)
{
	if (table->pid)
		close_guard(&table->fd);
	table->pid = 0;
}
