/* SPDX-License-Identifier: MIT */
/* The formats of other tools. Each is a sink that turns one stream of events into one file. */
#pragma once

#include "export/aggregate.h"

struct export_format {
	const char *name;
	const char *suffix; /* of a file in this format, with its dot */
	bool binary;	    /* not for a terminal */

	/* Either it follows the events, */
	struct sink *(*open)(struct catalog *catalog, FILE *out);
	/* or it sums calls, and so its times are net ones, where those can be had. */
	aggregate_writer *write;
	bool by_line;
};

/* Ends with an entry whose name is NULL. */
extern const struct export_format export_formats[];

/*
 * The sink wants paired events. The file is complete and flushed once EVENT_END was pushed without
 * an error. `out` and the catalog stay the caller's, and must outlive the sink.
 */
struct sink *export_format__open(const struct export_format *format, struct catalog *catalog,
				 FILE *out);

/* By its suffix. NULL if that names none, or there is no path. */
const struct export_format *export_format__for_path(const char *path);
