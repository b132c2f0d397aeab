/* SPDX-License-Identifier: MIT */
/*
 * Where views write. It passes on whole lines only, so that they do not mix with those of a
 * launched command. The first failed write is kept and returned from then on.
 */
#pragma once

#include "base/strbuf.h"

/* Fill in the first five, and zero the rest. It does not own the file. */
struct output {
	FILE *file;
	bool json, color, srcline, wall_clock;
	u64 unix_offset_ns; /* from an event's time to that; a view sets it at EVENT_START */

	struct strbuf buf; /* append lines here, then commit */
	int error;
};

enum color {
	COLOR_NONE,
	COLOR_DIM,
	COLOR_BOLD,
	COLOR_RED,
	COLOR_GREEN,
	COLOR_YELLOW,
	COLOR_MAGENTA,
	COLOR_CYAN,
};

/* Call at the end of a line: writes if enough has gathered. */
int output__commit(struct output *out);
int output__flush(struct output *out);

/* Frees the buffer, without writing it. */
void output__free(struct output *out);

/* Around text that gets a colour, if the output has any. */
void output__color_on(struct output *out, enum color color);
void output__color_off(struct output *out, enum color color);

/* Appends text with its control characters spelt out. */
void output__put(struct output *out, enum color color, const char *text);

/* With `wall_clock`: appends the time of day, or puts it before each line from offset `start` on.
 */
void output__put_wall_clock(struct output *out, u64 ts);
void output__stamp_lines(struct output *out, size_t start, u64 ts);

/* The columns that printable UTF-8 takes on a terminal, whatever the locale. */
size_t output__width(const char *text);
