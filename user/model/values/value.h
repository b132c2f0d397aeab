/* SPDX-License-Identifier: MIT */
/* A value that was read in a call, and how it is shown. */
#pragma once

#include "base/json.h"
#include "model/field.h"

/* Recordings hold these: add at the end. */
enum value_kind {
	VALUE_UNREADABLE, /* the text says why */
	VALUE_OBJECT,	  /* the text is its type's name */
	VALUE_NONE,
	VALUE_BOOL,
	VALUE_INT,
	VALUE_FLOAT,
	VALUE_STR,
	VALUE_BYTES, /* a character for each */
	NR_VALUE_KINDS,
};

/* A recording may have any text with any kind. */
struct call_value {
	const char *name; /* its path */
	const char *text;
	u64 length; /* of the whole, if the text is only its start; else 0 */
	u8 kind;
	bool unasked; /* only --if needs it, so it goes no further than that */
};

typedef LIST_OF(struct call_value) value_list;

/* As Python would show it. What is no value of its own is in angle brackets. */
void value__put(struct strbuf *out, const struct call_value *value);
void value__put_json(struct json *json, const char *key, const struct call_value *value);

/* `a=1, b='x'` */
void values__put_arguments(struct strbuf *out, const value_list *values);

/* A plain `retval` alone, and else the same in braces. */
void values__put_results(struct strbuf *out, const value_list *values);

void values__put_json(struct json *json, const char *key, const value_list *values);

/* The one with this path, whichever its quotes; or NULL. */
const struct call_value *values__find(const value_list *values, const char *path);

/* Whether two paths differ in no more than their quotes. */
bool value__is_same_path(const char *path, const char *other);
