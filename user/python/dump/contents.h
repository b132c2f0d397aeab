/* SPDX-License-Identifier: MIT */
/* Shows a value one level deep: the first items of a container, or attributes of an object. */
#pragma once

#include "python/live/types.h"

/* Appends [1, 'a', <dict>], {'k': 2, ... 90 more} or <Order id=7>; else as repr__put(). */
void contents__put(struct py_types *types, u64 object, struct strbuf *out);
