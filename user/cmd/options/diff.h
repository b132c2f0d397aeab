/* SPDX-License-Identifier: MIT */
/* The value of --diff: a second recording, or a second stretch of the first. */
#pragma once

#include "cmd/run.h"

struct diff_opts {
	const char *path;
	struct time_range range;
};

extern const struct option_type option_diff;

static inline bool diff_opts__is_stretch(const struct diff_opts *diff)
{
	return time_range__is_given(&diff->range);
}

static inline bool diff_opts__is_given(const struct diff_opts *diff)
{
	return diff->path || diff_opts__is_stretch(diff);
}

/* Makes the options of the second run. With no -r, the first gets the stretch that leads up to it.
 */
int diff_opts__split(const struct diff_opts *diff, struct run_opts *before, struct run_opts *after);

/* The length of a finished run's stretch. Fails if the recording has nothing of it. */
int diff__measure(const struct run *run, const char *role, u64 *length_ns);

/* Tells on stderr which stretch that was. */
void diff__notify(const struct run *run, const char *role);
