// SPDX-License-Identifier: MIT
#include "proc/pages.h"

#include "proc/proc.h"

#define PAGE_PRESENT (UINT64_C(1) << 63)

/* Counts the pages that are present; with `in_a_row`, up to the first that is not. */
static u64 scan(struct page_table *table, u32 pid, u64 first, u64 count, bool in_a_row)
{
	u64 entries[512], present = 0;

	if (table->pid != pid) {
		page_table__close(table);
		*table = (struct page_table){ pid, proc__open(proc__live_thread(pid), "pagemap") };
	}
	for (u64 done = 0; done < count; done += ARRAY_SIZE(entries)) {
		ssize_t size = pread(table->fd, entries,
				     MIN(count - done, ARRAY_SIZE(entries)) * sizeof(u64),
				     (off_t)((first + done) * sizeof(u64)));

		if (size <= 0)
			break;
		for (size_t i = 0; i < size / sizeof(u64); i++) {
			if (entries[i] & PAGE_PRESENT)
				present++;
			else if (in_a_row)
				return present;
		}
	}
	return present;
}

u64 page_table__count(struct page_table *table, u32 pid, u64 first, u64 count)
{
	return scan(table, pid, first, count, false);
}

u64 page_table__count_in_a_row(struct page_table *table, u32 pid, u64 first, u64 count)
{
	return scan(table, pid, first, count, true);
}

void page_table__close(struct page_table *table)
{
	if (table->pid)
		close_guard(&table->fd);
	table->pid = 0;
}
