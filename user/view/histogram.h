/* SPDX-License-Identifier: MIT */
/* A latency histogram as lines of text: each bucket's lower bound, its count and a bar. */
#pragma once

#include "base/strbuf.h"

/*
 * Appends lines of at most `width` columns for the used range of LATENCY_BUCKETS counts, merging
 * neighbours to stay within `max_lines`. Appends nothing if `latency` is NULL or empty.
 */
void histogram__render(struct strbuf *out, const u64 *latency, size_t width, size_t max_lines,
		       bool ascii);
