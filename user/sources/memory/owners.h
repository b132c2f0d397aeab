/* SPDX-License-Identifier: MIT */
/*
 * Says whose each run of pages is, by the spots that are most like it: those that the same line was
 * first to write, or for a small run any among small ones, and of these the nearest in time.
 */
#pragma once

#include "sources/memory/spots.h"

/* For runs and spots of one image. Sorts the spots. */
int owners__charge(struct runs *all, const run_list *runs, spot_list *spots, u64 now);
