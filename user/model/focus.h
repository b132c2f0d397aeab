/* SPDX-License-Identifier: MIT */
/* New profiles that have chosen functions at the top of each process's tree. */
#pragma once

#include "model/profile.h"

/* Only the outermost chosen call of a path counts, so that recursion is not counted twice. */
struct focus {
	function_ref function;
	/* If set, this chooses instead. */
	bool (*chooses)(const void *context, const struct function *function);
	const void *context;
};

/* With nothing below them. */
struct profile *focus__alone(const struct focus *focus, const struct profile *profile);

/* Below each chosen function its callers, then theirs, each with its share of those calls. */
struct profile *focus__callers(const struct focus *focus, const struct profile *profile);

/* Below each chosen function what it called, from wherever it was called itself. */
struct profile *focus__callees(const struct focus *focus, const struct profile *profile);
