/* SPDX-License-Identifier: MIT */
/*
 * Allocation that cannot fail: out of memory, the program says so and exits, which a target
 * survives. Bound any size that comes from untrusted input before it gets here.
 */
#pragma once

#include "base/base.h"

#define returns_memory __attribute__((returns_nonnull, warn_unused_result))

returns_memory void *xcalloc(size_t count, size_t size);
returns_memory void *xreallocarray(void *old, size_t count, size_t size);
returns_memory void *xmemdup(const void *data, size_t size);
returns_memory char *xstrdup(const char *text);
returns_memory char *xstrndup(const char *text, size_t max);
returns_memory printf_like(1, 2) char *xasprintf(const char *format, ...);

/* A zeroed object. */
#define xnew(type) ((type *)xcalloc(1, sizeof(type)))
