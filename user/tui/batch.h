/* SPDX-License-Identifier: MIT */
/* Top without a screen: each scene as a plain frame, or as a JSON `frame` line and its rows. */
#pragma once

#include "tui/readings.h"
#include "view/output.h"

/* Prints at most `limit` rows, or all if that is 0, and flushes. Frames count from 1. */
int batch__print(const struct scene *scene, const struct query *query, u32 number, size_t limit,
		 struct output *out);
