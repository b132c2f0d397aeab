/* SPDX-License-Identifier: MIT */
/* The one statement of what -F, -N, -H and -D mean, as a step from a caller to its callee. */
#pragma once

#include "model/filter/filter.h"

/* Fill in the first two, and zero the rest. */
struct selector {
	const struct filter *filter;
	struct catalog *catalog;
	VEC(u8) verdicts;
	VEC(struct selected_stack) stacks;
};

/* Where a frame is. Zeroed, it stands for no frame at all. */
struct position {
	u32 depth;     /* frames that are shown, this one included */
	bool shown;    /* this one is */
	bool inside;   /* in a -F function */
	bool dropped;  /* in a -N function */
	bool too_deep; /* beyond -D */
};

struct selected_stack {
	stack_ref stack; /* the frames that are shown */
	struct position innermost;
	bool known;
};

/* As filter__verdict(), and remembered. */
unsigned int selector__verdict(struct selector *selector, function_ref function);

struct position selector__step(const struct selector *selector, struct position caller,
			       unsigned int verdict);
struct selected_stack selector__stack(struct selector *selector, stack_ref ref);
void selector__free(struct selector *selector);

/* Whether -F and -N let through what happens there. */
static inline bool selector__covers(const struct selector *selector, struct position position)
{
	return !position.dropped && (position.inside || !selector->filter->only.len);
}
