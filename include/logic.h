/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Conditions whose comparisons may be true, false or not known, as BPF and user space judge them.
 */
#pragma once

#include "integers.h"

#define MAX_COMPARISONS 16

/* A comparison holds for a set of these. */
enum ordering {
	ORDER_LESS = 1 << 0,
	ORDER_EQUAL = 1 << 1,
	ORDER_GREATER = 1 << 2,
	ORDER_UNEQUAL = ORDER_LESS | ORDER_GREATER, /* of values that have no order */
};

/* The steps of a condition are in postfix order. One that is not negative is a comparison's index.
 */
enum {
	LOGIC_NOT = -1,
	LOGIC_AND = -2,
	LOGIC_OR = -3,
};

/* A bit for each comparison, or for each level of a stack with the top one lowest. */
struct truths {
	__u32 holds, fails;
};

static inline bool logic__is_equality(__u32 holds_for)
{
	return !(holds_for & ORDER_LESS) == !(holds_for & ORDER_GREATER);
}

/* Notes what a comparison comes to for an enum ordering; 0 stands for none that is known. */
static inline void logic__note(struct truths *results, __u32 index, __u32 holds_for, __u32 order)
{
	if (!order || (order == ORDER_UNEQUAL && !logic__is_equality(holds_for)))
		return;
	if (holds_for & order)
		results->holds |= 1U << index;
	else
		results->fails |= 1U << index;
}

static inline void logic__step(struct truths *stack, const struct truths *results, int step)
{
	__u32 holds = stack->holds, fails = stack->fails;

	if (step == LOGIC_NOT)
		*stack =
			(struct truths){ (holds & ~1U) | (fails & 1), (fails & ~1U) | (holds & 1) };
	else if (step == LOGIC_AND)
		*stack = (struct truths){ holds >> 1 & (holds | ~1U), fails >> 1 | (fails & 1) };
	else if (step == LOGIC_OR)
		*stack = (struct truths){ holds >> 1 | (holds & 1), fails >> 1 & (fails | ~1U) };
	else
		*stack = (struct truths){ holds << 1 | (results->holds >> step & 1),
					  fails << 1 | (results->fails >> step & 1) };
}

/* BPF has no floats, so it compares these, which are in the order of the doubles with those bits.
 */
static inline __s64 logic__order_real(__u64 bits)
{
	return (__s64)bits < 0 ? -(__s64)(bits << 1 >> 1) : (__s64)bits;
}
