/* SPDX-License-Identifier: MIT */
/*
 * What an image has allocated since a census, and still holds. A second census gives the sizes and
 * holders of Python objects; the spots and the runs in which they lie give their stacks. Pages
 * beyond what those objects take are someone else's, such as a C library's.
 */
#pragma once

#include "python/live/census.h"
#include "sources/memory/owners.h"

typedef VEC(struct event *) event_list;

/* Appends copies of EVENT_GROWTH. Sorts the runs and the spots. */
int growth__measure(struct catalog *catalog, const struct py_process *process,
		    const struct census *before, run_list *runs, spot_list *spots,
		    event_list *events);
