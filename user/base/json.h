/* SPDX-License-Identifier: MIT */
/*
 * Writes compact JSON into a buffer, and places the commas. Every value takes its key, which is
 * NULL in an array and at the top. The buffer may be drained between any two calls.
 */
#pragma once

#include "base/strbuf.h"

/* Start with `struct json json = { .out = &buf };`. */
struct json {
	struct strbuf *out;
	bool after_value;
};

void json__open_object(struct json *json, const char *key);
void json__close_object(struct json *json);
void json__open_array(struct json *json, const char *key);
void json__close_array(struct json *json);

/* NULL becomes null. A byte that is not UTF-8 becomes the four characters \xNN. */
void json__string(struct json *json, const char *key, const char *text);
void json__known(struct json *json, const char *key, const char *text); /* nothing for NULL */
void json__uint(struct json *json, const char *key, u64 number);
void json__int(struct json *json, const char *key, s64 number);
void json__double(struct json *json, const char *key, double number); /* null unless finite */
void json__bool(struct json *json, const char *key, bool value);

/* Text that is JSON already: a value, or with no key also a run of an object's members. */
void json__raw(struct json *json, const char *key, const char *text);

/* One line of JSON Lines: opens an object with its "type"; closes it and ends the line. */
struct json json__open_line(struct strbuf *out, const char *type);
void json__close_line(struct json *json);
