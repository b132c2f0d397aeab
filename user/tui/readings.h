/* SPDX-License-Identifier: MIT */
/* The rows that top takes from a scene, for the screen and for a plain frame alike. */
#pragma once

#include "tui/ranking.h"
#include "tui/scene.h"

enum top_view {
	VIEW_FUNCTIONS,
	VIEW_PROCESSES,
	VIEW_THREADS,
};

struct query {
	enum top_view view;
	enum metric sort;
	bool lines;
	u32 pid, tid; /* only these; 0 for all */
	enum flat_relation relation;
	function_ref of;
};

/* That of a process or a thread has its sums, and the function in which it is busiest. */
struct function_reading {
	struct flat_row row;
	struct metrics metrics;
	const struct scene_process *process;
};

struct readings {
	VEC(struct function_reading) all;
	struct flat *flat;
};

/* They point into the scene. */
struct readings readings__take(const struct scene *scene, const struct query *query);
void readings__free(struct readings *readings);

/*
 * The readings that match `filter`, which may be NULL, as a sorted page. A rank's `source` is the
 * index of its reading.
 */
struct ranking *readings__rank(const struct readings *readings, const struct scene *scene,
			       const struct query *query, const struct prompt *filter);
