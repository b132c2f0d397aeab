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

struct pen {
	int y, x, end;
	enum style fill; /* unless plain, it overrides the style of text */
};

/* Once, when the terminal is opened. */
void pen__choose_colors(void);

/* A pen at the start of a line, which is filled. Off the screen it writes nothing. */
struct pen pen__line(int y, enum style fill);

static inline int pen__room(const struct pen *pen)
{
	return MAX(pen->end - pen->x, 0);
}

int pen__measure(const char *text);

/* `unicode` if the terminal can show it. */
const char *pen__glyph(const char *unicode, const char *ascii);

void pen__text(struct pen *pen, enum style style, const char *text);
printf_like(3, 4) void pen__printf(struct pen *pen, enum style style, const char *format, ...);

/* Takes `width` columns, and one more to part it from the next. */
void pen__cell(struct pen *pen, enum style style, int width, enum fit fit, const char *text);

/* A cell that is solid up to one fraction of its width, and faint from there up to another. */
void pen__bar(struct pen *pen, int width, double solid, double faint);

/* At the right end of the line, if there is room; other text then stops short of it. */
void pen__aside(struct pen *pen, enum style style, const char *text);

/* A function's name and where it is defined, in the rest of the line. */
void pen__function(struct pen *pen, const struct function *function);

/* Reminders such as "q quit|h help", as many as fit. */
void pen__hints(struct pen *pen, const char *hints);
