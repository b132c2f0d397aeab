/* SPDX-License-Identifier: MIT */
/* What -F, -N, -H, -D, -t, --tid and -r select. */
#pragma once

#include "model/sink.h"

typedef VEC(const char *) pattern_list;

struct filter {
	pattern_list only, drop, hide; /* -F, -N, -H */
	u32 max_depth;		       /* so many levels are shown; 0 for all */
	u64 min_duration_ns;
	VEC(u32) tids;
	u64 from_ns, to_ns; /* after EVENT_START; to_ns is 0 for no end */
};

enum verdict {
	VERDICT_ONLY = 1 << 0,
	VERDICT_DROP = 1 << 1,
	VERDICT_HIDE = 1 << 2,
};

/* Which of the pattern lists match the function. */
unsigned int filter__verdict(const struct filter *filter, const struct function *function);
