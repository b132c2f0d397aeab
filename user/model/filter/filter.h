/* SPDX-License-Identifier: MIT */
/*
 * What -F, -N, -H, -D, -t, --tid and -r select, in a stream, a stack or a profile.
 *
 * -N wins over -F, whichever is further out. Depth counts the levels that are shown: from the
 * outermost -F match, and without those that -H hides. What is left out stays in its caller's time.
 */
#pragma once

#include "model/filter/range.h"
#include "model/modules.h"
#include "model/profile.h"
#include "model/sink.h"
#include "model/values/request.h"

#define MAIN_PREFIX "__main__."

enum libcalls {
	LIBCALLS_FOLD,
	LIBCALLS_NEST, /* --nest-libcall */
	LIBCALLS_NONE, /* --no-libcall, which hides library functions as -H would */
};

struct filter {
	pattern_list only, drop, hide; /* -F, -N, -H */
	u32 max_depth;		       /* so many levels are shown; 0 for all */
	u64 min_duration_ns;
	VEC(u32) tids;
	struct time_range range;
	enum libcalls libcalls;
	pattern_list own;	     /* --own, for the catalog to apply */
	struct value_request values; /* for the capture and judge.h */
};

enum verdict {
	VERDICT_ONLY = 1 << 0,
	VERDICT_DROP = 1 << 1,
	VERDICT_HIDE = 1 << 2,
	VERDICT_WITHIN = 1 << 3,
};

/* Whether the glob matches the whole name, or all that follows a dot in it. */
bool pattern__matches_name(const char *pattern, const char *name);

bool pattern__matches(const char *pattern, const struct function *function);

/* Which of the pattern lists match the function. */
unsigned int filter__verdict(const struct filter *filter, const struct function *function);

/* Whether it selects everything. */
bool filter__is_empty(const struct filter *filter);

bool filter__wants_thread(const struct filter *filter, u32 tid);

/* A stage for paired events, which stay paired and in order. `filter` must outlive it. */
struct sink *filter__new_stage(const struct filter *filter, struct catalog *catalog,
			       struct sink *next);

/* For catalog__rotate(), unless the filter has a window. */
void filter__keep(struct sink *sink);

/*
 * A new profile with the same selection, as far as sums allow: -t drops the nodes in which no call
 * took that long, --tid needs a tree for each thread, and -r does nothing.
 */
struct profile *filter__profile(const struct filter *filter, const struct profile *profile);

/* The part of the filter that leaves the callers of -F functions in. It shares the lists. */
struct filter filter__keeping_callers(const struct filter *filter);

/* Tells the views of a profile how it was filtered. */
void filter__mark_profile(const struct filter *filter, struct profile *profile);

/* Tells on stderr of each pattern that matches nothing in the catalog, with near names. */
void filter__report_unmatched(const struct filter *filter, const struct catalog *catalog);
void patterns__report_unmatched(const pattern_list *patterns, const char *option,
				const struct catalog *catalog);
