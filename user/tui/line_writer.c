// SPDX-License-Identifier: MIT
#include "tui/line_writer.h"

#include <curses.h>
#include <langinfo.h>
#include <stdarg.h>
#include <wchar.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/vec.h"

#define DEFAULT_COLOR (-1)

static const struct {
	short foreground, background;
	attr_t with_color, without;
} styles[NR_STYLES] = {
	[STYLE_PLAIN] = { DEFAULT_COLOR, DEFAULT_COLOR, A_NORMAL, A_NORMAL },
	[STYLE_DIM] = { DEFAULT_COLOR, DEFAULT_COLOR, A_DIM, A_DIM },
	[STYLE_BOLD] = { DEFAULT_COLOR, DEFAULT_COLOR, A_BOLD, A_BOLD },
	[STYLE_ACCENT] = { COLOR_CYAN, DEFAULT_COLOR, A_NORMAL, A_BOLD },
	[STYLE_WARM] = { COLOR_YELLOW, DEFAULT_COLOR, A_NORMAL, A_NORMAL },
	[STYLE_HOT] = { COLOR_RED, DEFAULT_COLOR, A_BOLD, A_BOLD },
	[STYLE_BAR] = { COLOR_GREEN, DEFAULT_COLOR, A_NORMAL, A_NORMAL },
	[STYLE_MATCH] = { COLOR_BLACK, COLOR_YELLOW, A_NORMAL, A_UNDERLINE },
	[STYLE_HEADING] = { COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_REVERSE },
	[STYLE_SORTED] = { COLOR_BLACK, COLOR_YELLOW, A_NORMAL, A_BOLD | A_UNDERLINE },
	[STYLE_SELECTED] = { COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE },
};

typedef VEC(wchar_t) wide_text;

void line_writer__choose_colors(void)
{
	const char *refused = getenv("NO_COLOR");

	if ((refused && *refused) || !has_colors() || start_color() == ERR)
		return;
	use_default_colors();
	for (int style = STYLE_PLAIN + 1; style < NR_STYLES; style++)
		init_pair(style, styles[style].foreground, styles[style].background);
}

static void use(enum style style)
{
	if (COLOR_PAIRS > 0)
		attr_set(styles[style].with_color, style, NULL);
	else
		attr_set(styles[style].without, 0, NULL);
}

static void use_over_fill(const struct line_writer *writer, enum style style)
{
	use(writer->fill == STYLE_PLAIN || style == STYLE_SORTED ? style : writer->fill);
}

static void push_ascii(wide_text *wide, const char *text)
{
	while (*text)
		vec__push(wide, (unsigned char)*text++);
}

/* Returns the width. What the locale cannot show is spelt out, as control characters are. */
static int widen(wide_text *wide, const char *text)
{
	scoped(strbuf__free) struct strbuf safe = {};
	u32 codepoint;

	text__put_printable(&safe, text);
	for (size_t at = 0; at < safe.len;) {
		char spelt[16];
		int width;

		at += text__decode(safe.data + at, safe.len - at, &codepoint);
		width = wcwidth(codepoint);
		/* A leading combining mark would join the cell before it. */
		if (width > 0 || (!width && wide->len)) {
			vec__push(wide, codepoint);
			continue;
		}
		snprintf(spelt, sizeof(spelt), codepoint > 0xffff ? "\\U%08x" : "\\u%04x",
			 codepoint);
		push_ascii(wide, spelt);
	}
	return wide->len ? wcswidth(wide->items, wide->len) : 0;
}

int line_writer__measure(const char *text)
{
	scoped(vec__release) wide_text wide = {};

	return widen(&wide, text);
}

bool line_writer__has_unicode(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

const char *line_writer__glyph(const char *unicode, const char *ascii)
{
	return line_writer__has_unicode() ? unicode : ascii;
}

static void blank(const struct line_writer *writer, int width)
{
	move(writer->y, writer->x);
	for (int i = 0; i < width; i++)
		addch(' ');
}

struct line_writer line_writer__line(int y, enum style fill)
{
	struct line_writer writer = { .y = y, .end = y >= 0 && y < LINES ? COLS : 0, .fill = fill };

	use(fill);
	blank(&writer, writer.end);
	return writer;
}

/* Writes within `room` columns, without moving the writer, and returns how many it took. */
static int put(const struct line_writer *writer, int room, enum fit fit, const char *text)
{
	scoped(vec__release) wide_text wide = {};
	int width = widen(&wide, text);
	size_t first = 0, end = wide.len;
	bool cut = width > room;

	if (room <= 0 || !width)
		return 0;
	while (cut && first < end && (width >= room || !wcwidth(wide.items[first])))
		width -= wcwidth(wide.items[fit == FIT_TAIL ? first++ : --end]);

	move(writer->y, writer->x + (fit == FIT_RIGHT ? room - width - cut : 0));
	if (cut && fit == FIT_TAIL)
		addstr(line_writer__glyph("…", "~"));
	if (first < end)
		addnwstr(wide.items + first, end - first);
	if (cut && fit != FIT_TAIL)
		addstr(line_writer__glyph("…", "~"));
	return cut ? room : width;
}

void line_writer__text(struct line_writer *writer, enum style style, const char *text)
{
	use_over_fill(writer, style);
	writer->x += put(writer, line_writer__room(writer), FIT_LEFT, text);
}

void line_writer__printf(struct line_writer *writer, enum style style, const char *format, ...)
{
	cleanup(free) char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	line_writer__text(writer, style, text ?: "");
}

void line_writer__cell(struct line_writer *writer, enum style style, int width, enum fit fit,
		       const char *text)
{
	int room = MIN(width, line_writer__room(writer));

	use_over_fill(writer, style);
	blank(writer, room);
	put(writer, room, fit, text);
	writer->x += width + 1;
}

void line_writer__bar(struct line_writer *writer, int width, double solid, double faint)
{
	static const char *const eighths[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	int room = MIN(width, line_writer__room(writer));
	int solid_eighths = MAX((int)(MIN(solid, 1) * width * 8), solid > 0);
	int faint_cells = (int)(MIN(faint, 1) * width);

	/* Never in the fill's colours: reversed, a bar reads as its opposite. */
	use(STYLE_BAR);
	move(writer->y, writer->x);
	for (int cell = 0; cell < room; cell++) {
		int part = MIN(MAX(solid_eighths - cell * 8, 0), 8);

		if (part < 4 && cell < faint_cells && (cell || !part))
			addstr(line_writer__glyph("░", "."));
		else
			addstr(line_writer__glyph(eighths[part], part >= 4 ? "#" : " "));
	}
	writer->x += width + 1;
}

void line_writer__aside(struct line_writer *writer, enum style style, const char *text)
{
	int width = line_writer__measure(text);

	if (width >= line_writer__room(writer))
		return;
	use_over_fill(writer, style);
	put(writer, line_writer__room(writer), FIT_RIGHT, text);
	writer->end -= width + 1;
}

void line_writer__function(struct line_writer *writer, const struct function *function)
{
	cleanup(free) char *place = function->line
					    ? xasprintf("%s:%u", function->file, function->line)
					    : xstrdup(function->file);

	line_writer__cell(
		writer, STYLE_BOLD,
		MIN(line_writer__measure(function->name), line_writer__room(writer) * 2 / 3),
		FIT_TAIL, function->name);
	writer->x++;
	line_writer__cell(writer, STYLE_DIM, line_writer__room(writer), FIT_TAIL, place);
}

void line_writer__hints(struct line_writer *writer, const char *hints)
{
	cleanup(free) char *copy = xstrdup(hints);
	char *rest = copy;

	for (char *hint; (hint = strsep(&rest, "|")) &&
			 line_writer__measure(hint) <= line_writer__room(writer);) {
		line_writer__text(writer, STYLE_ACCENT, strsep(&hint, " "));
		line_writer__printf(writer, STYLE_DIM, " %s", hint);
		writer->x += 2;
	}
}
