/* SPDX-License-Identifier: MIT */
/* Compares a value with a literal as Python would, where no code of its class has a say. */
#pragma once

#include "model/values/condition.h"
#include "model/values/value.h"

/* An enum ordering, or 0 if that cannot be told. */
u32 value__compare(const struct call_value *value, const struct comparison *comparison);

static inline u32 number__compare(long double number, long double other)
{
	if (number < other)
		return ORDER_LESS;
	return number > other ? ORDER_GREATER : number == other ? ORDER_EQUAL : ORDER_UNEQUAL;
}
