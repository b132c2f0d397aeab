/* SPDX-License-Identifier: MIT */
/*
 * Where views write. It passes on whole lines only, so that they do not mix with those of a
 * launched command. The first failed write is kept and returned from then on.
 */
#pragma once

#include "base/strbuf.h"

/* Fill in the first four, and zero the rest. It does not own the file. */
struct output {
	FILE *file;
	bool json, color, srcline;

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

/* The columns that printable UTF-8 takes on a terminal, whatever the locale. */
size_t output__width(const char *text);
