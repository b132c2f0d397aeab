// SPDX-License-Identifier: MIT
#include "model/values/compare.h"

#include <string.h>

#include "base/text.h"

static u32 order_of(int sign)
{
	return number__compare(sign, 0);
}

/* UTF-8 sorts as its characters do. */
static u32 compare_texts(const struct call_value *value, const char *literal)
{
	if (!value->length)
		return order_of(strcmp(value->text, literal));
	if (!text__starts_with(literal, value->text) || !strcmp(value->text, literal))
		return order_of(strcmp(value->text, literal) ?: 1);
	return 0;
}

/* Whole numbers that are too long for a long double to tell apart have the same sign. */
static u32 compare_numbers(const struct call_value *value, const struct literal *literal)
{
	const char *digits = literal->digits;
	long double number = value->kind == VALUE_BOOL	  ? *value->text == 'T'
			     : value->kind == VALUE_FLOAT ? strtod(value->text, NULL)
							  : strtold(value->text, NULL);
	u32 order = number__compare(number, literal->number);
	int sign;

	if (order != ORDER_EQUAL || value->kind != VALUE_INT || !digits ||
	    (number < UINT32_MAX && -number < UINT32_MAX))
		return order;
	sign = COMPARE(strlen(value->text), strlen(digits)) ?: strcmp(value->text, digits);
	return order_of(number < 0 ? -sign : sign);
}

u32 value__compare(const struct call_value *value, const struct comparison *comparison)
{
	const struct literal *literal = &comparison->literal;
	bool is_number = value->kind >= VALUE_BOOL && value->kind <= VALUE_FLOAT;

	if (value->kind == VALUE_UNREADABLE)
		return 0;
	if (literal->kind == LITERAL_NONE)
		return value->kind == VALUE_NONE ? ORDER_EQUAL : ORDER_UNEQUAL;
	if (literal->kind == LITERAL_BOOL && comparison->by_identity && value->kind != VALUE_BOOL)
		return ORDER_UNEQUAL;
	if (value->kind == VALUE_OBJECT)
		return 0;
	if (literal->kind == LITERAL_STRING || literal->kind == LITERAL_BYTES)
		return value->kind == (literal->kind == LITERAL_STRING ? VALUE_STR : VALUE_BYTES)
			       ? compare_texts(value, literal->text)
			       : ORDER_UNEQUAL;
	return is_number ? compare_numbers(value, literal) : ORDER_UNEQUAL;
}
