/* SPDX-License-Identifier: MIT */
/* The merged call tree of each process, as text or as JSON `node` lines. */
#pragma once

#include "model/filter/filter.h"
#include "view/output.h"

/* Without a percentage or --nest-libcall, text is cut down to a few screens. */
struct graph_opts {
	bool merge;
	bool has_min_percent;
	double min_percent; /* of a tree's work */
};

/*
 * Applies the filter, prints and flushes. With -F it prints callers first, then callees, so build
 * the profile through filter__keeping_callers().
 */
int graph__print(const struct profile *profile, const struct filter *filter,
		 const struct graph_opts *opts, struct output *out);
