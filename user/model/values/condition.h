/* SPDX-License-Identifier: MIT */
/*
 * Conditions as users type them: names compared with literals, joined by `and`, `or` and `not`,
 * spelt as in Python. What a name stands for, and so what a unit means, is the caller's to say.
 */
#pragma once

#include "base/vec.h"
#include "logic.h"
#include "model/values/path.h"
#include "model/values/value.h"

enum literal_kind {
	LITERAL_NUMBER,
	LITERAL_STRING,
	LITERAL_BYTES,
	LITERAL_NONE,
	LITERAL_BOOL,
};

struct literal {
	enum literal_kind kind;
	long double number; /* also of a bool */
	char *digits;	    /* of a whole number in decimal; else NULL */
	char *text;	    /* a string's; or a number's unit, which may be empty */
	const char *place;  /* in the condition's text */
};

struct comparison {
	char *name;
	unsigned int holds_for;
	bool by_identity;
	struct literal literal;
};

struct condition {
	const char *text; /* borrowed */
	VEC(struct comparison) comparisons;
	VEC(int) steps; /* as logic.h has them */
};

enum condition_names {
	NAMES_ARE_COLUMNS,
	NAMES_ARE_PATHS,
};

/* Fails with a sentence that points at the place. Free the condition either way. */
int condition__parse(struct condition *condition, const char *text, enum condition_names names);
void condition__free(struct condition *condition);

/* From a bit for each comparison, to 1 or 0. It neither holds nor fails while too little is known.
 */
struct truths condition__judge(const struct condition *condition, struct truths results);

/*
 * Compares a value with a literal as Python would, where no code of its class has a say. An enum
 * ordering, or 0 if that cannot be told.
 */
u32 value__compare(const struct call_value *value, const struct comparison *comparison);

static inline u32 number__compare(long double number, long double other)
{
	if (number < other)
		return ORDER_LESS;
	return number > other ? ORDER_GREATER : number == other ? ORDER_EQUAL : ORDER_UNEQUAL;
}

static inline bool comparison__holds(const struct comparison *comparison, int order)
{
	return comparison->holds_for & (order < 0 ? ORDER_LESS
					: order	  ? ORDER_GREATER
						  : ORDER_EQUAL);
}
