/* SPDX-License-Identifier: MIT */
/*
 * The groups of --group-by. The calls of a function with one value count as those of a function of
 * their own, so that whatever sums calls sums groups.
 */
#pragma once

#include "model/values/value.h"

#define MAX_GROUPS 1000

/* Zeroed, it is empty. It must outlive every use of its functions. */
struct grouping {
	struct intern texts, values;
};

/* `value` is NULL if the call has none, perhaps because it has `raised`. */
function_ref grouping__function(struct grouping *grouping, struct catalog *catalog,
				function_ref function, const struct call_value *value, bool raised);

void grouping__free(struct grouping *grouping);
