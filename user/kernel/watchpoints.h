/* SPDX-License-Identifier: MIT */
/*
 * Hardware watchpoints. New threads and forked children inherit them, and an exec drops them. What
 * is done to a set therefore holds for a whole family of processes.
 */
#pragma once

#include <pthread.h>

#include "base/hashmap.h"
#include "kernel/uprobes.h"

struct watchpoint {
	u64 address;
	u8 size;
	bool reads; /* and not only writes */
	u64 cookie;
	bool by_kernel; /* too, as in read() */
};

struct watchpoint_set;

/* All sets of a capture. Zeroed, it is ready; any thread may use it. */
struct watchpoints {
	struct bpf_program *program;
	bool follow;

	/* private */
	pthread_mutex_t lock;
	VEC(struct watchpoint_set *) sets;
	struct hashmap families; /* of each member */
	struct hashmap lifted;	 /* members */
};

/* Has the program run at each hit, in any thread of the process. */
int watchpoints__set(struct watchpoints *all, u32 pid, u32 family, const struct watchpoint *points,
		     size_t count, struct watchpoint_set **set);

/* Moves them. There may be fewer than before, but not more. */
int watchpoints__move(struct watchpoints *all, struct watchpoint_set *set,
		      const struct watchpoint *points, size_t count);
void watchpoints__remove(struct watchpoints *all, struct watchpoint_set *set);

/* A family's watchpoints are off while any of its members has them lifted. */
void watchpoints__join(struct watchpoints *all, u32 member, u32 family);
void watchpoints__leave(struct watchpoints *all, u32 member);
void watchpoints__lift(struct watchpoints *all, u32 member, bool lifted);

/* No set may be left. */
void watchpoints__free(struct watchpoints *all);

/* One that runs no program, for the calling thread. Returns its descriptor. */
int watchpoint__open_own(const volatile u32 *word);
