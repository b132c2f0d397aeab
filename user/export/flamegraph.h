/* SPDX-License-Identifier: MIT */
/* A profile as one SVG file: a flame graph, callers on top, that a browser can search and zoom. */
#pragma once

#include "model/profile.h"

/* What a frame's width stands for. Like every figure of a node, it includes the callees'. */
enum flame_unit {
	FLAME_TIME,    /* stats.total_ns */
	FLAME_SAMPLES, /* stats.samples */
	FLAME_BYTES,   /* stats.samples, each of which is a byte */
};

/* Writes all of it and flushes the file. */
int flamegraph__write(const struct profile *profile, enum flame_unit unit, const char *title,
		      FILE *out);
