/* SPDX-License-Identifier: MIT */
/* Tells Python modules by name. */
#pragma once

#include "base/vec.h"

typedef VEC(const char *) pattern_list;

/* Appends a copy of each item of a list that a user has typed; false if there is none. */
bool patterns__add(pattern_list *patterns, const char *text, size_t len);

/* Whether the module is one of these, or lies below one. */
bool module__is_in(const char *module, const char *const *packages, size_t count);

/*
 * Whether a glob matches the module or a package above it; "shop.*" includes "shop" itself. What
 * was run with -m is called __main__, so an installed one is told by its file.
 */
bool module__matches(const char *pattern, const char *module, const char *file);
