/* SPDX-License-Identifier: MIT */
/* A latency histogram as people see it: each bucket's lower bound, its count and a bar. */
#pragma once

#include "base/strbuf.h"
#include "model/durations.h"

/* Two buckets to each doubling, from 256 ns to nine minutes. */
#define HISTOGRAM_BUCKETS 64

struct histogram {
	u64 counts[HISTOGRAM_BUCKETS];
};

u32 histogram__bucket(u64 ns);

/* The shortest duration that falls into the bucket. */
u64 histogram__floor(u32 bucket);

struct histogram histogram__of(const struct latency *latency);

/*
 * Appends lines of at most `width` columns for the buckets in use, merging neighbours to stay
 * within `max_lines`.
 */
void histogram__render(struct strbuf *out, const struct histogram *histogram, size_t width,
		       size_t max_lines, bool ascii);
