/* SPDX-License-Identifier: MIT */
/* A process's arguments, as the kernel keeps them, turned into valid text. */
#pragma once

#include "base/text.h"

/* Appends the words with `separator` between them. */
static inline void command_line__put(struct strbuf *out, const char *words, size_t size,
				     char separator)
{
	/* A rewritten title is padded with NULs; an empty last argument looks the same. */
	while (separator && size && !words[size - 1])
		size--;
	for (size_t at = 0, len; at < size; at += len + 1) {
		len = strnlen(words + at, size - at);
		if (at)
			strbuf__putc(out, separator);
		text__put_bytes(out, words + at, len);
	}
}
