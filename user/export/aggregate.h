/* SPDX-License-Identifier: MIT */
/* What the formats of merged call trees share: the profile is built, and written at the end. */
#pragma once

#include "export/spool.h"
#include "model/builder.h"
#include "model/summary.h"

struct aggregate {
	const struct profile *profile;
	const struct summary *summary;
	bool in_bytes; /* a sample of the profile is a byte that was held at the peak */
};

/* The spool is flushed afterwards; a writer of much drains it as it goes. */
typedef int aggregate_writer(const struct aggregate *aggregate, struct spool *spool);

struct sink *aggregate__open(struct catalog *catalog, FILE *out, aggregate_writer *write,
			     bool by_line);

/* Fails for a recording that has neither calls nor samples. */
int aggregate__check_mode(const struct start_event *start);

/* Whether samples all stand for the same time, so that their count is a fair weight. */
bool aggregate__counts_samples(const struct aggregate *aggregate);

/* How the figures were taken and what they miss, in a sentence that the caller frees. */
char *aggregate__describe(const struct aggregate *aggregate);

/* What stands for a process in a stack: "41200 python app.py". */
void aggregate__put_root(struct strbuf *out, const struct profile_root *root);
