/* SPDX-License-Identifier: MIT */
/* Describes the members of a struct, so that it can be stored, copied and shown without its name.
 */
#pragma once

#include "model/catalog.h"

/* Words that follow one another, each ended by a NUL. */
struct word_list {
	const char *data;
	u32 size;
};

/* The next word, or NULL after the last; start with `word` NULL. */
const char *word_list__next(const struct word_list *list, const char *word);

#define LIST_OF(type)              \
	struct {                   \
		const type *items; \
		size_t len;        \
	}

/* Any of those, for code that goes by a field. */
struct __attribute__((may_alias)) list {
	const char *items;
	size_t len;
};

enum field_type {
	FIELD_NONE, /* ends an array of fields */
	FIELD_BOOL,
	FIELD_U8,
	FIELD_U32,
	FIELD_U64,
	FIELD_S64,
	FIELD_DEPTH, /* a u32 that readers allocate by */
	FIELD_FUNCTION,
	FIELD_STACK,
	FIELD_TEXT, /* never NULL when it is read from a recording */
	FIELD_TEXT_OR_NULL,
	FIELD_WORDS,
	FIELD_LIST,
};

struct field {
	u8 type;
	u8 offset;
	u8 limit, fallback; /* an enum's number of values, and what any other is read as */
	u32 item_size;	    /* of a list */
	const char *name;
	union {
		const char *const *names;   /* of an enum's values */
		const struct field *fields; /* of a list's items */
	};
};

/* Declares `each`, a pointer to each in turn. */
#define fields__for_each(all, each) for (const struct field *each = (all); (each)->type; (each)++)

/* The field's value in the struct at `base`. */
#define field__value(field, base, type) (*(type const *)((const char *)(base) + (field)->offset))

/* Of any type before FIELD_TEXT. */
static inline u64 field__number(const struct field *field, const void *base)
{
	if (field->type <= FIELD_U8)
		return field__value(field, base, u8);
	if (field->type == FIELD_U64 || field->type == FIELD_S64)
		return field__value(field, base, u64);
	return field__value(field, base, u32);
}

/* A text, the first of some words, or the name of a function or of an enum's value; else NULL. */
const char *field__text(const struct field *field, const void *base, const struct catalog *catalog);

/* A copy of a struct with its texts and lists, in one block to free(). */
void *fields__copy(const struct field *fields, const void *base, size_t size);
