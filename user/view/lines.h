/* SPDX-License-Identifier: MIT */
/* How each line of the text tree looks. view/tree.c decides which lines there are, and when. */
#pragma once

#include "model/event.h"
#include "view/output.h"

/* Fill in the first two, and zero the rest. Lines gather in `out`, uncommitted. */
struct lines {
	const struct catalog *catalog;
	struct output *out;
	bool has_header;
	VEC(const char *) names; /* printable, by function */
	struct intern strings;
	struct strbuf text;
};

/* Where a line goes. */
struct line_place {
	u32 tid, depth;
	u64 ts; /* when what it shows began; for a closing brace, when the call ended */
};

/* `f(a=1) {` */
void lines__open(struct lines *lines, struct line_place place, const struct call_event *call,
		 const char *arguments);

/* For a return: the closing brace, or all of `f(a=1) = 2;` unless `arguments` is NULL. */
void lines__close(struct lines *lines, struct line_place place, const struct call_event *call,
		  const char *arguments);

/* Any other event, as a comment. A `title` replaces the usual words. */
void lines__event(struct lines *lines, struct line_place place, const struct event *event,
		  const char *title);

/* `at f (file:line)` */
void lines__frame(struct lines *lines, struct line_place place, struct frame frame);

/* The thread goes on in another call stack, in `function` if that is not NULL. */
void lines__switch(struct lines *lines, struct line_place place, u32 call_stack,
		   const struct function *function);

void lines__free(struct lines *lines);
