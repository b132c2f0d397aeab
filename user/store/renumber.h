/* SPDX-License-Identifier: MIT */
/*
 * Encodes events with numbers of their own for functions and stacks, and each name at its first
 * use. The result owes nothing to the catalog, which may be rotated at any time.
 */
#pragma once

#include "store/encode.h"

struct renumbering {
	struct strbuf names; /* records for a chunk of names, for the caller to take */

	/* private */
	const struct catalog *catalog;
	u32 generation;
	VEC(u32) functions, stacks; /* by the catalog's numbers */
	u32 function_count, stack_count;
	bool needs_copy[NR_EVENT_KINDS];
};

struct renumbering renumbering__of(const struct catalog *catalog);
void renumbering__free(struct renumbering *numbers);

void renumbering__encode(struct renumbering *numbers, struct encoder *encoder,
			 const struct event *event);
