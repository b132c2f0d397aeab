/* SPDX-License-Identifier: MIT */
/*
 * Allocators use pages again, so the stack that got a page need not be the one whose data is in it.
 * A spot is a sample of that: a word of a growing heap with a hardware watchpoint on it.
 * Temporaries come and go there, until something stays; its maker is the last to write.
 *
 * That needs no knowledge of the allocator, and a process that does not grow has no spots.
 */
#pragma once

#include "sources/memory/trend.h"
#include "sources/memory/watching.h"

#define NR_WATCHED_SPOTS 4

/* Waiting is measured also by the process's CPU time, so that idling counts for nothing. */
struct moment {
	u64 ns, cpu_ns;
};

struct spot {
	u64 address, value;
	u64 page_ns;	/* when its page came */
	bool piecemeal; /* in or beyond a run of few pages */

	stack_ref first, last; /* to write */
	u32 writes;
	enum block_size
		reused; /* by one who allocates such; a larger one may have been changed in place */
	bool settled, watched;
	u64 reused_ns;
	struct moment written, longest_pause;
};

struct watched_spot {
	struct spot spot;
	struct watchpoint_set *set; /* NULL if there is none */
	u64 since_ns;
	u32 recent_writes;
	bool at_the_front;
};

typedef VEC(struct spot) spot_list;

/* Those of one image. */
struct spots {
	struct watching *watching;
	struct runs *runs;
	u32 pid;
	bool leaves_one; /* of the watchpoints to others */

	struct watched_spot watched[NR_WATCHED_SPOTS];
	spot_list past;

	struct trend trend;
	u64 begun_ns, period_ns, placed_ns;
	clockid_t cpu_clock;
	u64 cpu_ns; /* as of `period_ns` */
	u32 turn, last_run;
	VEC(u32) lasting_runs; /* in which spots may go, oldest first */
	u64 passed_ns;	       /* runs that began before this have filled up */
	u64 spent_ns;	       /* the writes so far are paid for at this time */
};

void spots__init(struct spots *spots, struct watching *watching, struct runs *runs);

void spots__note_run(struct spots *spots, const struct page_run_record *run);

/* All that the image has now. */
void spots__note_runs(struct spots *spots, run_list *runs, u64 now);

void spots__note_write(struct spots *spots, const struct spot_record *record, stack_ref stack);

int spots__tend(struct spots *spots, u64 now);

/* Appends those that have been written, and still hold what was. */
void spots__list(struct spots *spots, u64 now, spot_list *list);

void spots__stop_watching(struct spots *spots);
void spots__free(struct spots *spots);
