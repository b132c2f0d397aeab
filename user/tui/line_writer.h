/* SPDX-License-Identifier: MIT */
/*
 * Writes one line of the screen from left to right. Any text is safe to give: control characters
 * are spelt out, wide ones are measured, and what does not fit is cut with an ellipsis.
 */
#pragma once

#include "model/catalog.h"

enum style {
	STYLE_PLAIN,
	STYLE_DIM,
	STYLE_BOLD,
	STYLE_ACCENT,
	STYLE_WARM,
	STYLE_HOT,
	STYLE_BAR,
	STYLE_MATCH,
	STYLE_HEADING,
	STYLE_SORTED,
	STYLE_SELECTED,
	NR_STYLES,
};

enum fit {
	FIT_LEFT,
	FIT_RIGHT,
	FIT_TAIL, /* to the left, but it is the beginning that is cut: for dotted names and paths */
};

struct line_writer {
	int y, x, end;
	enum style fill; /* unless plain, it overrides the style of text */
};

/* Once, when the terminal is opened. */
void line_writer__choose_colors(void);

/* A writer at the start of a line, which is filled. Off the screen it writes nothing. */
struct line_writer line_writer__line(int y, enum style fill);

static inline int line_writer__room(const struct line_writer *writer)
{
	return MAX(writer->end - writer->x, 0);
}

int line_writer__measure(const char *text);

bool line_writer__has_unicode(void);

/* `unicode` if the terminal can show it. */
const char *line_writer__glyph(const char *unicode, const char *ascii);

void line_writer__text(struct line_writer *writer, enum style style, const char *text);
printf_like(3, 4) void line_writer__printf(struct line_writer *writer, enum style style,
					   const char *format, ...);

/* Takes `width` columns, and one more to part it from the next. */
void line_writer__cell(struct line_writer *writer, enum style style, int width, enum fit fit,
		       const char *text);

/* A cell that is solid up to one fraction of its width, and faint from there up to another. */
void line_writer__bar(struct line_writer *writer, int width, double solid, double faint);

/* At the right end of the line, if there is room; other text then stops short of it. */
void line_writer__aside(struct line_writer *writer, enum style style, const char *text);

/* A function's name and where it is defined, in the rest of the line. */
void line_writer__function(struct line_writer *writer, const struct function *function);

/* Reminders such as "q quit|h help", as many as fit. */
void line_writer__hints(struct line_writer *writer, const char *hints);
