/* SPDX-License-Identifier: MIT */
/*
 * Conditions as users type them: names compared with literals, joined by `and`, `or` and `not`,
 * spelt as in Python. What a name stands for, and so what a unit means, is the caller's to say.
 */
#pragma once

#include "base/vec.h"

/* A comparison holds for a set of these. */
enum ordering {
	ORDER_LESS = 1 << 0,
	ORDER_EQUAL = 1 << 1,
	ORDER_GREATER = 1 << 2,
};

enum literal_kind {
	LITERAL_NUMBER,
	LITERAL_STRING,
	LITERAL_NONE,
	LITERAL_BOOL,
};

struct literal {
	enum literal_kind kind;
	double number; /* also of a bool */
	char *text;    /* a string's; or a number's unit, which may be empty */
};

struct comparison {
	char *name;
	size_t place; /* of the name in the condition's text */
	unsigned int holds_for;
	struct literal literal;
};

struct condition {
	const char *text; /* borrowed */
	VEC(struct comparison) comparisons;
	VEC(int) steps; /* private */
};

/* Fails with a sentence that points at the place. Free the condition either way. */
int condition__parse(struct condition *condition, const char *text);
void condition__free(struct condition *condition);

/* `results` has one for each comparison. */
bool condition__holds(const struct condition *condition, const bool *results);

static inline bool comparison__holds(const struct comparison *comparison, int order)
{
	return comparison->holds_for & (order < 0 ? ORDER_LESS
					: order	  ? ORDER_GREATER
						  : ORDER_EQUAL);
}

static inline bool comparison__is_equality(const struct comparison *comparison)
{
	return comparison__holds(comparison, -1) == comparison__holds(comparison, 1);
}
