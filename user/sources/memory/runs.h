/* SPDX-License-Identifier: MIT */
/* The runs of pages that exist. Each change of what a stack is charged goes into the stream. */
#pragma once

#include "arch/arch.h"
#include "decode/images.h"
#include "records/memory.h"

#define WINDOW_SIZE ((u64)WINDOW_PAGES * ARCH_PAGE_SIZE)

/* A run of no more pages came from many small allocations, whose stacks took turns. */
#define FEW_PAGES 8

enum block_size {
	BLOCK_NONE,
	BLOCK_SMALL,
	BLOCK_LARGE
};

static inline enum block_size block_size__of(s64 pages)
{
	return pages > FEW_PAGES ? BLOCK_LARGE : BLOCK_SMALL;
}

struct page_run {
	u64 address; /* of its first page; 0 if not known */
	u64 begun_ns;
	u32 number;
	struct who who;
	stack_ref first, owner; /* the stack that got the pages, and the one that is charged */
	bool reused;
	s32 pages; /* below 0 while one CPU has reported their end, and another not their start */
	s32 moved; /* those of them that the kernel has moved, and whose end it will not report */
};

typedef VEC(struct page_run *) run_list;

/* The pages of one image's runs. */
struct page_total {
	s64 now, lowest; /* since its reader last reset that */
};

struct gone_pages {
	u32 run;
	s32 pages;
};

/* Zeroed but for `stream`, it is empty. */
struct runs {
	struct stream *stream;
	struct hashmap by_number;
	struct hashmap lines;  /* each with an enum block_size */
	struct hashmap totals; /* by image: the caller adds and removes them, and owns them */
	VEC(u32) emptied, long_empty; /* numbers, by the last sweep and by the one before */
	VEC(struct gone_pages) gone;  /* moved ones, as of `checked_ns` */
	u64 sweep_ns, check_ns, checked_ns;
	bool any_moved;
};

/* The innermost function of a stack and its line, as one number. */
u64 runs__line_of(const struct runs *runs, stack_ref ref);

/* The largest blocks that this line is known to allocate, and not only to change in place. */
static inline enum block_size runs__allocated_by(const struct runs *runs, stack_ref stack)
{
	return hashmap__value(&runs->lines, runs__line_of(runs, stack));
}

void runs__begin(struct runs *runs, const struct page_run_record *record, stack_ref stack);
int runs__count(struct runs *runs, const struct page_count_record *record);

/* Charges the run to another stack, whose it has been since then. */
int runs__hand_over(struct runs *runs, struct page_run *run, stack_ref owner, u64 since_ns);

/* Now and then: forgets empty runs, and looks whether moved pages are still there. */
int runs__tend(struct runs *runs, u64 now);

void runs__free(struct runs *runs);
