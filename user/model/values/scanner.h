/* SPDX-License-Identifier: MIT */
/* Steps through a path or a condition as a user typed it. It rests on no blank. */
#pragma once

#include "base/strbuf.h"

struct scanner {
	const char *text, *at;
};

struct scanner scanner__of(const char *text);

/* Fails with a sentence that points at the place. */
int scanner__expected(const struct scanner *scanner, const char *what);

/* Passes the token if it is next, in any letter case. */
bool scanner__accept(struct scanner *scanner, const char *token);

/* Passes letters, digits, underscores and the characters of `also`, and returns how many. */
size_t scanner__word(struct scanner *scanner, const char *also);

bool scanner__is_at_name(const struct scanner *scanner);
bool scanner__is_at_string(const struct scanner *scanner);

/* Appends what is between the quotes. */
int scanner__string(struct scanner *scanner, struct strbuf *out);
