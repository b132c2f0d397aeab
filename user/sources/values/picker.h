/* SPDX-License-Identifier: MIT */
/* Picks from a record the values that were asked of a function, in that order. */
#pragma once

#include "sources/source.h"
#include "sources/values/items.h"

/* A record that is kept until its call is known. One block to free(). */
struct kept_values {
	size_t size;
	u32 call_id;
	struct values_record record;
};

struct kept_values *kept_values__new(const struct values_record *record, size_t size);

/* Zeroed, it is ready. */
struct picker {
	VEC(u16) lists; /* by function: a bit for each that it is in, and one above those */
	VEC(struct call_value) values;
	struct strbuf texts;
};

/* Whether any value is asked of the function. */
bool picker__wants(struct picker *picker, const struct source_state *self, function_ref function);

/* The list is good until the next call. With no `kept`, each of its values says that it was lost.
 */
value_list picker__pick(struct picker *picker, const struct source_state *self,
			function_ref function, const struct kept_values *kept, bool at_return);

void picker__free(struct picker *picker);
