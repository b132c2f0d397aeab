/* SPDX-License-Identifier: MIT */
/* The formats of other tools. Each is a sink that turns one stream of events into one file. */
#pragma once

#include "model/sink.h"

struct export_format {
	const char *name;
	const char *summary;
	const char *suffix; /* of a file in this format, with its dot */
	bool binary;	    /* not for a terminal */
	/*
	 * The sink wants paired events. The file is complete and flushed once EVENT_END was pushed
	 * without an error. `out` and the catalog stay the caller's, and must outlive the sink.
	 */
	struct sink *(*open)(struct catalog *catalog, FILE *out);
	bool sums_calls; /* so its times are net ones, where those can be had */
};

/* Ends with an entry whose name is NULL. */
extern const struct export_format export_formats[];

/* NULL if there is no such format. */
const struct export_format *export_format__find(const char *name);

/* By its suffix. NULL if that names none, or there is no path. */
const struct export_format *export_format__for_path(const char *path);
