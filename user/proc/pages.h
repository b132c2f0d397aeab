/* SPDX-License-Identifier: MIT */
/* Which pages a process has in memory. Asking brings none in. */
#pragma once

#include "base/base.h"

/* Keeps the file of the process that was last asked about. Zeroed, it has none. */
struct page_table {
	u32 pid;
	int fd;
};

/* Of `count` pages from number `first` on. A process that cannot be read has none. */
u64 page_table__count(struct page_table *table, u32 pid, u64 first, u64 count);
u64 page_table__count_in_a_row(struct page_table *table, u32 pid, u64 first, u64 count);

void page_table__close(struct page_table *table);
