/* SPDX-License-Identifier: MIT */
/* A growing run of bytes, kept NUL-terminated. Zeroed, it is empty. */
#pragma once

#include "base/base.h"

struct strbuf {
	char *data; /* NULL until something is added; see strbuf__str() */
	size_t len, cap;
};

/* Makes room for `size` more bytes and returns where they go; strbuf__truncate() takes them in. */
char *strbuf__reserve(struct strbuf *buf, size_t size);
void strbuf__truncate(struct strbuf *buf, size_t len);

void strbuf__put(struct strbuf *buf, const void *data, size_t size);
void strbuf__puts(struct strbuf *buf, const char *text);
void strbuf__putc(struct strbuf *buf, char c);
void strbuf__pad(struct strbuf *buf, char c, size_t count);
printf_like(2, 3) void strbuf__printf(struct strbuf *buf, const char *format, ...);

/* Unsigned LEB128, as reader__varint() reads it. */
void strbuf__put_varint(struct strbuf *buf, u64 value);

static inline const char *strbuf__str(const struct strbuf *buf)
{
	return buf->data ?: "";
}

/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
char *strbuf__detach(struct strbuf *buf);
void strbuf__free(struct strbuf *buf);
