/* SPDX-License-Identifier: MIT */
/* A profile summed by function. Time in a recursive function is counted once. */
#pragma once

#include "model/profile.h"

enum flat_relation {
	FLAT_ALL,
	FLAT_CALLERS, /* a row for each caller of `of`, with the figures of its calls to `of` */
	FLAT_CALLEES, /* a row for each function that `of` calls, with the figures of those calls */
};

struct flat_opts {
	u32 pid, tid;		    /* only this process, this thread; 0 for all */
	bool by_process, by_thread; /* rows of their own for each */
	bool by_line;		    /* where the profile tells lines apart */
	enum flat_relation relation;
	function_ref of;
};

struct flat_row {
	function_ref function;
	u32 line, pid, tid; /* 0 unless rows are told apart by it */
	struct node_stats stats;
	u64 self_ns, self_off_cpu_ns, self_samples;
	struct net_time self_net;
	struct latency *latency;
};

struct flat {
	VEC(struct flat_row) rows; /* in no particular order */
	u64 total_ns;		   /* of the trees that were read, for percentages */
};

/* `opts` may be NULL: every function, all processes merged. */
struct flat *flat__new(const struct profile *profile, const struct flat_opts *opts);
void flat__free(struct flat *flat);
DEFINE_CLEANUP(struct flat *, flat__free)
