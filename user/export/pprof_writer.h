/* SPDX-License-Identifier: MIT */
/* Writes pprof's profile.proto. Its fields may come in any order, so the tables go where they fit.
 */
#pragma once

#include "base/strbuf.h"
#include "model/catalog.h"

struct pprof_type {
	const char *name, *unit;
};

struct pprof_header {
	const char *comment; /* may be NULL */
	u64 unix_time_ns, duration_ns;
	struct pprof_type count; /* without a name, samples have only an amount */
	struct pprof_type amount;
	u64 period; /* in the amount's unit; 0 for none */
};

struct pprof_label {
	const char *key;
	const char *text; /* NULL if it is a number */
	u64 number;
};

struct pprof_sample {
	const u64 *path; /* locations, outermost first */
	size_t depth;
	u64 count, amount;
	const struct pprof_label *labels;
	size_t nr_labels;
};

struct pprof_writer {
	struct strbuf out; /* not compressed; it may be drained between any two calls */

	/* private */
	const struct catalog *catalog;
	bool has_count;
	struct intern strings;
	struct hashmap locations; /* their ids, by function and line */
	struct hashmap functions;
};

struct pprof_writer pprof_writer__begin(const struct catalog *catalog,
					const struct pprof_header *header);

/* The id of the frame's location, which is written if it is new. */
u64 pprof_writer__location(struct pprof_writer *writer, struct frame frame);

void pprof_writer__sample(struct pprof_writer *writer, const struct pprof_sample *sample);
void pprof_writer__end(struct pprof_writer *writer);
void pprof_writer__free(struct pprof_writer *writer);
