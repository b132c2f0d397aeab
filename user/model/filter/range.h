/* SPDX-License-Identifier: MIT */
/* A stretch of a capture as the user has typed it: counted from the start, or by times of day. */
#pragma once

#include "base/time_of_day.h"

/* Counted from EVENT_START; `to_ns` is 0 for no end. */
struct time_span {
	u64 from_ns, to_ns;
};

/* Zeroed, it is the whole capture. */
struct time_range {
	/* As in a span. If `from` is given, how long before that it begins, and its length. */
	u64 from_ns, to_ns;
	struct time_of_day from, to;
	bool preceding; /* it stands for the stretch of the same length that ends where it begins */
};

/* "1s~2.5s", "1s~", "14:07~14:08", "14:07:31~+2s", or one time of day for the moment around it. */
int time_range__parse(struct time_range *range, const char *text);

/* For an option: whether a following word is more of a range. */
bool time_range__goes_on(const char *word);

static inline bool time_range__has_clock(const struct time_range *range)
{
	return range->from.precision_ns || range->to.precision_ns;
}

static inline bool time_range__is_given(const struct time_range *range)
{
	return range->from_ns || range->to_ns || time_range__has_clock(range) || range->preceding;
}

/* For a capture that began at that Unix time. What ends before that is put beyond any end. */
struct time_span time_range__resolve(const struct time_range *range, u64 start_unix_ns);

/* The part of it that a capture of that length has; it may be empty, but has an end. */
struct time_span time_range__within(const struct time_range *range, u64 start_unix_ns,
				    u64 length_ns);
