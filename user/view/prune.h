/* SPDX-License-Identifier: MIT */
/* Which nodes of a call tree `graph` shows, in what order, and how much that leaves out. */
#pragma once

#include "model/profile.h"

/* Which frames are left out where they only pass a call on. */
enum shortening {
	SHORTEN_NONE,
	SHORTEN_LIBRARIES,
	SHORTEN_ALL,
};

struct pruning {
	const u64 *ranks; /* for each node; siblings with more come first. NULL keeps their order */
	u64 min_ns;	  /* a shorter node is left out, with all below it */
	enum shortening shortens;
};

struct shown_node {
	node_ref ref;
	u32 depth;	/* 0 at the top */
	bool after_gap; /* its caller is not the node above it */
};

struct pruned {
	VEC(struct shown_node) shown;	   /* parents first */
	u64 min_ns, short_nodes, short_ns; /* the limit, and what it left out */
	u64 passed_frames;		   /* what shortening did */
};

/* Of the nodes below `top`. */
struct pruned prune__tree(const struct pruning *pruning, const struct profile *profile,
			  node_ref top);

static inline void pruned__free(struct pruned *pruned)
{
	vec__free(&pruned->shown);
}
