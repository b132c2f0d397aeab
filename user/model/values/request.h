/* SPDX-License-Identifier: MIT */
/* What -A, -R, --if, --within, --group-by and --args ask for. Zeroed, it asks for nothing. */
#pragma once

#include "model/values/condition.h"

/* In place of the index of a path. */
#define EVERY_ARGUMENT MAX_PATHS
#define THE_DURATION   (MAX_PATHS + 1)

struct value_want {
	u8 list; /* 0 for the functions of -F, and else 1 plus the index of a pattern */
	u8 path;
	bool at_return;
	bool unasked; /* as in struct call_value */
};

struct value_request {
	VEC(struct value_path) paths; /* no two alike */
	VEC(char *) patterns;
	VEC(struct value_want) wants; /* in the order asked */

	pattern_list within;
	struct condition condition;
	u8 compared[MAX_COMPARISONS]; /* the path of each comparison */
	const char *group;	      /* the name of a path, or NULL */
	bool groups_at_return;
};

/* Each takes an option's value, and fails with a sentence that points at the place. */
int value_request__add(struct value_request *request, const char *text, bool at_return);
int value_request__set_condition(struct value_request *request, const char *text);
int value_request__set_group(struct value_request *request, const char *text);

/* Of the functions of -F. */
void value_request__add_arguments(struct value_request *request);

void value_request__free(struct value_request *request);

/* The option that first had this pattern. */
const char *value_request__option(const struct value_request *request, size_t pattern);

bool value_request__reads_results(const struct value_request *request);

/* The comparisons, a bit for each, that only the end of a call can settle. */
u32 value_request__late_tests(const struct value_request *request);

/* Whether calls of -F are left out or told apart by more than their names. */
static inline bool value_request__judges(const struct value_request *request)
{
	return request->condition.text || request->group || request->within.len;
}
