// SPDX-License-Identifier: MIT
#include "base/strbuf.h"

#include <stdarg.h>

#include "base/alloc.h"

char *strbuf__reserve(struct strbuf *buf, size_t size)
{
	if (!buf->data || buf->len + size >= buf->cap) {
		buf->cap = MAX(buf->len + size + 64, buf->cap * 2);
		buf->data = xreallocarray(buf->data, buf->cap, 1);
		buf->data[buf->len] = '\0';
	}
	return buf->data + buf->len;
}

void strbuf__truncate(struct strbuf *buf, size_t len)
{
	buf->len = len;
	if (buf->data)
		buf->data[len] = '\0';
}

void strbuf__put(struct strbuf *buf, const void *data, size_t size)
{
	char *end = strbuf__reserve(buf, size);

	if (size)
		memcpy(end, data, size);
	strbuf__truncate(buf, buf->len + size);
}

void strbuf__puts(struct strbuf *buf, const char *text)
{
	strbuf__put(buf, text, strlen(text));
}

void strbuf__putc(struct strbuf *buf, char c)
{
	strbuf__put(buf, &c, 1);
}

void strbuf__pad(struct strbuf *buf, char c, size_t count)
{
	memset(strbuf__reserve(buf, count), c, count);
	strbuf__truncate(buf, buf->len + count);
}

void strbuf__printf(struct strbuf *buf, const char *format, ...)
{
	size_t size = 63;

	for (;;) {
		char *end = strbuf__reserve(buf, size);
		va_list args;
		int len;

		va_start(args, format);
		len = vsnprintf(end, buf->cap - buf->len, format, args);
		va_end(args);
		size = MAX(len, 0);
		if (buf->len + size < buf->cap)
			break;
	}
	strbuf__truncate(buf, buf->len + size);
}

void strbuf__put_varint(struct strbuf *buf, u64 value)
{
	u8 *out = (u8 *)strbuf__reserve(buf, 10);

	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	strbuf__truncate(buf, out - (u8 *)buf->data);
}

char *strbuf__detach(struct strbuf *buf)
{
	char *text = buf->data ?: xstrdup("");

	*buf = (struct strbuf){};
	return text;
}

void strbuf__free(struct strbuf *buf)
{
	free(buf->data);
	*buf = (struct strbuf){};
}
