// SPDX-License-Identifier: MIT
/*
 * Parses the input as a condition of each kind, and as the value of -A, -R and --group-by. A
 * condition that parses must be the opposite of its own negation, and the name of a path must be
 * that path.
 */
#include <string.h>

#include "base/alloc.h"
#include "model/values/request.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void check_condition(const char *text, enum condition_names names, struct truths results)
{
	cleanup(free) char *negated = xasprintf("not (%s)", text);
	scoped(condition__free) struct condition condition = {}, opposite = {};

	if (condition__parse(&condition, text, names) ||
	    condition__parse(&opposite, negated, names))
		return;
	if (condition__judge(&condition, results).holds !=
	    condition__judge(&opposite, results).fails)
		abort();
}

static void check_paths(const char *text)
{
	scoped(value_request__free) struct value_request request = {};

	value_request__add(&request, text, false);
	value_request__add(&request, text, true);
	value_request__set_condition(&request, text);
	value_request__set_group(&request, text);
	vec__for_each(&request.paths, path) {
		struct scanner scanner = scanner__of(path->name);
		struct value_path again;

		if (path__parse(&scanner, &again) || *scanner.at ||
		    strcmp(again.name, path->name) != 0 || again.plan.len != path->plan.len)
			abort();
		free(again.name);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	cleanup(free) char *text = xstrndup((const char *)data, size);
	u32 known = (u32)size * 0x9e3779b9, holds = size ? *data * 0x101U : 0;
	struct truths results = { known & holds, known & ~holds };

	check_condition(text, NAMES_ARE_COLUMNS, results);
	check_condition(text, NAMES_ARE_PATHS, results);
	check_paths(text);
	return 0;
}
