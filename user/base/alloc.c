// SPDX-License-Identifier: MIT
#include "base/alloc.h"

#include <stdarg.h>

static void *or_exit(void *memory)
{
	if (!memory) {
		fputs("pybpftrace: out of memory\n", stderr);
		exit(1);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return or_exit(reallocarray(old, count ?: 1, size ?: 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = or_exit(malloc(size ?: 1));

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return or_exit(strdup(text));
}

char *xstrndup(const char *text, size_t max)
{
	return or_exit(strndup(text, max));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return or_exit(text);
}
