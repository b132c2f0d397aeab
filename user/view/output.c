// SPDX-License-Identifier: MIT
#include "view/output.h"

#include <limits.h>
#include <locale.h>
#include <wchar.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "base/time_of_day.h"

/* The whole lines among the first PIPE_BUF bytes, which a pipe keeps together; at least one. */
static size_t next_piece(const char *text, size_t size)
{
	const char *end;

	if (size <= PIPE_BUF)
		return size;
	end = memrchr(text, '\n', PIPE_BUF) ?: memchr(text, '\n', size);
	return end ? (size_t)(end + 1 - text) : size;
}

/* Writes until no more than `keep` bytes are left. */
static int drain(struct output *out, size_t keep)
{
	struct strbuf *buf = &out->buf;
	size_t done = 0;

	while (!out->error && buf->len - done > keep) {
		size_t size = next_piece(buf->data + done, buf->len - done);

		if (fwrite(buf->data + done, 1, size, out->file) != size || fflush(out->file))
			out->error = errno ? -errno : -EIO;
		done += size;
	}
	if (out->error) {
		strbuf__truncate(buf, 0);
		return fail(out->error, "cannot write the output: %s", strerror(-out->error));
	}
	if (done) {
		memmove(buf->data, buf->data + done, buf->len - done);
		strbuf__truncate(buf, buf->len - done);
	}
	return 0;
}

int output__commit(struct output *out)
{
	return drain(out, PIPE_BUF);
}

int output__flush(struct output *out)
{
	return drain(out, 0);
}

void output__free(struct output *out)
{
	strbuf__free(&out->buf);
}

void output__color_on(struct output *out, enum color color)
{
	static const char *const codes[] = {
		[COLOR_DIM] = "\033[2m",     [COLOR_BOLD] = "\033[1m",
		[COLOR_RED] = "\033[31m",    [COLOR_GREEN] = "\033[32m",
		[COLOR_YELLOW] = "\033[33m", [COLOR_MAGENTA] = "\033[35m",
		[COLOR_CYAN] = "\033[36m",
	};

	if (out->color && color != COLOR_NONE)
		strbuf__puts(&out->buf, codes[color]);
}

void output__color_off(struct output *out, enum color color)
{
	if (out->color && color != COLOR_NONE)
		strbuf__puts(&out->buf, "\033[0m");
}

void output__put(struct output *out, enum color color, const char *text)
{
	output__color_on(out, color);
	text__put_printable(&out->buf, text);
	output__color_off(out, color);
}

void output__put_wall_clock(struct output *out, u64 ts)
{
	if (!out->wall_clock)
		return;
	output__put(out, COLOR_DIM, time_of_day__text(ts + out->unix_offset_ns, 6).text);
	strbuf__putc(&out->buf, ' ');
}

void output__stamp_lines(struct output *out, size_t start, u64 ts)
{
	cleanup(free) char *lines = xstrdup(strbuf__str(&out->buf) + start);

	strbuf__truncate(&out->buf, start);
	for (const char *line = lines, *end; (end = strchr(line, '\n')); line = end + 1) {
		if (end > line)
			output__put_wall_clock(out, ts);
		strbuf__put(&out->buf, line, end + 1 - line);
	}
}

/* Under sudo or cron the locale is often "C", in which wcwidth() knows only ASCII. */
static int character_width(u32 codepoint)
{
	static locale_t utf8;
	locale_t old;
	int width;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	old = uselocale(utf8);
	width = wcwidth((wchar_t)codepoint);
	uselocale(old);
	return width < 0 ? 1 : width;
}

size_t output__width(const char *text)
{
	size_t size = strlen(text), width = 0;

	for (size_t at = 0, len; at < size; at += len ?: 1) {
		u32 codepoint;

		len = text__decode(text + at, size - at, &codepoint);
		width += len > 1 ? character_width(codepoint) : 1;
	}
	return width;
}
