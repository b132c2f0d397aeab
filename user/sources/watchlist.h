/* SPDX-License-Identifier: MIT */
/*
 * The functions that `watch` has found in each process, and how it sees their calls.
 *
 * Nothing announces a new function, so the process is searched now and then. One that is running
 * gets watchpoints, and call probes only where those cannot serve. One that was launched begins
 * with call probes, so that no first call is missed, and loses them once each pattern has
 * matched.
 */
#pragma once

#include "python/live/definitions.h"
#include "sources/source.h"

struct watched {
	struct definition definition;
	function_ref function;
	struct shared_links *links;
	u32 references;	  /* as last seen */
	u64 counted_ns;	  /* when that was first read; an earlier hit cannot be compared with it */
	u64 begun, ended; /* of a coroutine: the calls that were seen to */
};

struct watchlist {
	struct known_image *image;
	VEC(struct watched) functions;
	bool probed;	   /* it has call probes */
	bool probes_only;  /* and keeps them */
	size_t open_calls; /* that the call probes saw begin */

	/* private */
	bool emitted_partial;
	struct hashmap matched; /* the indices of the patterns that have */
	u64 born_ns, looked_ns, look_due_ns, armed_ns;
};

bool watchlist__starts_probed(struct source_state *self, const struct plan *plan);

void watchlist__add(struct source_state *self, struct known_image *image);
void watchlist__inherit(struct source_state *self, const struct known_image *parent,
			struct known_image *child);

/* Searches the processes whose turn it is. */
int watchlist__tend(struct source_state *self, u64 now);

/* Gives up the watchpoints for call probes, and says why. */
void watchlist__fall_back(struct source_state *self, struct watchlist *list, const char *why);

/* Its code object has been freed. */
void watchlist__forget(struct watchlist *list, struct watched *watched);

/* Takes all watchpoints out. */
int watchlist__disarm(struct source_state *self);
void watchlist__release(void *state);
