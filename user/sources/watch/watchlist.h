/* SPDX-License-Identifier: MIT */
/*
 * The functions that `watch` has found in each process, and how it sees their calls.
 *
 * A process is searched as it is taken in, and waits while each module that may define one is
 * looked at, so that no first call is missed. Code that comes another way, as from a pickle, is
 * found by searching again now and then. Call probes serve only where watchpoints cannot.
 */
#pragma once

#include "python/live/code_sites.h"
#include "sources/values/picker.h"

/* After a loss or a gap. No next hit is one away from it. */
#define UNKNOWN_REFERENCES (UINT32_MAX / 2)

/* A forked child has its watchpoints only as long as the parent's stay, so the two share this. */
struct armed_code {
	struct code_shape shape;
	struct code_sites sites;
	struct watchpoint_set *set;
	u64 armed_ns, moved_ns;
	size_t users;
};

struct watched {
	struct armed_code *armed;
	function_ref function;
	u32 references; /* to its code, as last seen */
	u64 counted_ns; /* when that was first read; an earlier hit cannot be compared with it */
	u64 last_begun, last_ended; /* frames */
};

struct watchlist {
	struct known_image *image;
	u32 family; /* of the processes that share watchpoints */
	VEC(struct watched) functions;
	bool probed;   /* it has call probes instead */
	bool switched; /* to those, and its open calls are yet to be given up */

	/* For timed_calls.h. */
	bool lifted;   /* by its own budget */
	u32 pauses;    /* by those of its family */
	u64 paused_ns; /* since when, or up to when that has been reported */
	struct hashmap tallies;

	/* private */
	struct hashmap
		waiting; /* from code to function: of libraries, and left without watchpoints */
	size_t partial_searches;
	u64 born_ns, looked_ns, look_due_ns;
};

/* The source's own state. */
struct watch_state {
	struct hashmap calls;	/* that are open, by key */
	struct hashmap choices; /* whether each function that has matched is watched */
	struct hashmap own;	/* the indices of the patterns that match the user's own code */
	size_t next_look;	/* in `calls` */
	size_t told_of_libraries;
	struct picker pickers[2]; /* of arguments, and of results */
};

bool watchlist__starts_probed(struct source_state *self, const struct plan *plan);

int watchlist__add(struct source_state *self, struct known_image *image);
int watchlist__inherit(struct source_state *self, struct known_image *child,
		       const struct known_image *parent);

/*
 * Returns 1 if the function is to be watched, else 0 or an error. A pattern that matches the user's
 * own code means only that.
 */
int watchlist__choose(struct source_state *self, function_ref ref);

int watchlist__decode_module(struct source_state *self, const struct record *record, size_t size);

/* Searches the processes whose turn it is. */
int watchlist__tend(struct source_state *self, u64 now);

/* NULL if the code has no watchpoints. */
struct watched *watchlist__find(const struct watchlist *list, u64 code);

/* Chooses its sites anew, after a change to its shape. */
void watchlist__rearm(struct source_state *self, struct watchlist *list, struct watched *watched);

/* Gives up the watchpoints for call probes, and says why. */
void watchlist__fall_back(struct source_state *self, struct watchlist *list, const char *why);

/* Its code object has been freed. */
void watchlist__forget(struct source_state *self, struct watchlist *list, struct watched *watched);

/* Before it is released, or the capture ends. */
int watchlist__end(struct source_state *self, struct watchlist *list);

/* Takes all watchpoints out. */
void watchlist__disarm(struct source_state *self);
void watchlist__release(void *state);
