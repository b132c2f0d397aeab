/* SPDX-License-Identifier: MIT */
/* The values that have come ahead of their calls and returns, which may come late or not at all. */
#pragma once

#include "sources/values/picker.h"

/* Zeroed, it is empty. */
struct pending_values {
	struct hashmap by_place;   /* its call stack, its depth, and which end */
	struct hashmap generators; /* by frame: what was read as each began */
	u32 last_call_id;
	struct picker picker;
};

void pending_values__add(struct pending_values *pending, const struct values_record *record,
			 size_t size);

/* Gives a call or a return its values, if it is to have any. They are good until the next. */
void pending_values__give(struct pending_values *pending, const struct source_state *self,
			  function_ref function, struct event *event);

void pending_values__free(void *state);
