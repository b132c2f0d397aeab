/* SPDX-License-Identifier: MIT */
/*
 * Finds the stalls in what a thread did between two polls, and their causes.
 *
 * The polls are timed exactly. What runs between them is known where a tick or a context switch
 * falls, so the line between two tasks is drawn halfway between such looks.
 */
#pragma once

#include "model/event.h"
#include "model/loop.h"

/* A tick, or a stay off the CPU. */
struct look {
	u64 start_ns, end_ns;
	u64 weight_ns;
	u64 coroutine, root; /* these tell tasks apart, and greenlets; 0 if not known */
	stack_ref stack;
	u32 holder_tid; /* who had the GIL that it waited for, and where */
	stack_ref holder_stack;
	u8 reason; /* WAIT_*, if it is waiting */
	bool waiting, collecting;
};

enum turn_edge {
	EDGE_NONE, /* the thread began, or ended */
	EDGE_POLL,
	EDGE_UNSEEN, /* the capture began or ended, or events were lost */
};

struct turn {
	struct turn_end {
		enum turn_edge edge;
		u64 ns;
		struct loop loop; /* that polled then, or is known to have been running */
	} start, end;
	VEC(struct look) looks;
};

/* Memory stays bounded: the older looks of a very long turn are merged. */
void turn__add(struct turn *turn, const struct look *look);

/* `task` is not filled in: it is `coroutine`'s name, if that is known, or else `entry`'s. */
struct stall {
	struct stall_event event;
	stack_ref stack;
	function_ref entry;
	u64 coroutine;
	u64 seen_ns; /* when that was last running */
};

typedef VEC(struct stall) stall_list;

/*
 * Appends each stretch of at least `shortest_ns` for which a running loop did not poll. A task or
 * callback that alone takes so long is a stall by itself, and the stalls add up to the stretch.
 */
void turn__find_stalls(const struct turn *turn, const struct catalog *catalog, u64 shortest_ns,
		       stall_list *stalls);
