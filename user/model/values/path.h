/* SPDX-License-Identifier: MIT */
/* The way to a value: `order.tenant.name`, `request.META["PATH_INFO"]`, `len(retval[0])`. */
#pragma once

#include "model/values/scanner.h"
#include "value_plan.h"

struct value_path {
	char *name; /* as it was typed, but for blanks; NULL if there is no path */
	struct planned_path plan;
	size_t start, ends[MAX_PATH_STEPS]; /* of the steps, within the name */
};

/* Stops ahead of what is no part of a path. Free it either way. */
int path__parse(struct scanner *scanner, struct value_path *path);

/* Fails with -E2BIG if the text is too long for one, and with -EILSEQ unless it is UTF-8. */
int path_key__from_text(struct path_key *key, const char *text);

static inline bool path__is_of_result(const struct value_path *path)
{
	return path->plan.steps[0].kind == STEP_RESULT;
}
