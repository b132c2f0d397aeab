/* SPDX-License-Identifier: MIT */
/*
 * Allocators use pages again, so the stack that got a page need not be the one whose data is in it.
 * A spot is a sample of that: a word just beyond where a heap is growing, with a hardware
 * watchpoint on it. Temporaries come and go there, until something stays; its maker is the last to
 * write.
 *
 * That needs no knowledge of the allocator, and a process that does not grow has no spots.
 */
#pragma once

#include "kernel/watchpoints.h"
#include "sources/memory/runs.h"

#define NR_WATCHED_SPOTS 4
#define NR_RECENT_RUNS	 32

/* Waiting is measured by the pages that the process has gained, so that idling counts for nothing.
 */
struct moment {
	u64 ns, pages;
};

struct spot {
	u64 address, value;
	bool piecemeal; /* it lies beyond a run of few pages */

	stack_ref first, last; /* to write */
	u32 writes;
	bool reused; /* by an allocator; else it may only have been changed in place */
	bool settled, watched;
	u64 first_ns, reused_ns;
	struct moment written, longest_pause;
};

struct watched_spot {
	struct spot spot;
	struct watchpoint_set *set; /* NULL if there is none */
	struct moment since;
	u32 recent_writes;
};

typedef VEC(struct spot) spot_list;

/* Those of one image. */
struct spots {
	struct known_image *image;
	struct watchpoints *watchpoints;
	struct runs *runs;

	struct watched_spot watched[NR_WATCHED_SPOTS];
	spot_list past;

	struct page_total total;
	s64 high, high_this_second; /* of what it kept throughout a period */
	u64 gained;
	u64 begun_ns, period_ns;
	struct moment placed;
	u32 recent_runs[NR_RECENT_RUNS], nr_runs;
	u64 spent_ns; /* the writes so far are paid for at this time */
	bool refused;
};

void spots__init(struct spots *spots, struct known_image *image, struct watchpoints *watchpoints,
		 struct runs *runs);

void spots__note_run(struct spots *spots, u32 number);

/* `allocates` if the stack's line is one that has got pages. */
void spots__note_write(struct spots *spots, const struct spot_record *record, stack_ref stack,
		       bool allocates);

int spots__tend(struct spots *spots, u64 now);

/* Appends those that have been written, and still hold what was. */
void spots__list(struct spots *spots, u64 now, spot_list *list);

void spots__stop_watching(struct spots *spots);
void spots__end(struct spots *spots); /* with its image */
void spots__free(struct spots *spots);
