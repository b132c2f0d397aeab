/* SPDX-License-Identifier: MIT */
/* A line of text that the user types, to search or to filter by. Zeroed, it is empty and closed. */
#pragma once

#include "base/strbuf.h"
#include "tui/line_writer.h"

struct prompt {
	struct strbuf text;
	bool open;
};

void prompt__open(struct prompt *prompt);

/* Enter closes it, and Escape also empties it. */
void prompt__key(struct prompt *prompt, int key);

void prompt__draw(const struct prompt *prompt, struct line_writer *writer, const char *label);

/* Whether something was typed and `text` has it. Case matters only once a capital is typed. */
bool prompt__matches(const struct prompt *prompt, const char *text);
