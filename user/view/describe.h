/* SPDX-License-Identifier: MIT */
/* The words for events other than calls and returns, as the text tree has them. */
#pragma once

#include "base/strbuf.h"
#include "model/event.h"

/* The text is not yet printable. */
void describe__event(struct strbuf *out, const struct catalog *catalog, const struct event *event);

/* Why a thread waited and who woke it, or how it ended; often nothing. `out` starts empty. */
void describe__details(struct strbuf *out, const struct event *event);

/* "SIGSEGV", or "signal 40". */
void describe__signal(struct strbuf *out, u32 signal);

/* "name (file:line)". */
void describe__frame(struct strbuf *out, const struct catalog *catalog, struct frame frame);

/* "main > load > parse", from frame number `first` on, with ".." for each run of library frames. */
void describe__path(struct strbuf *out, const struct catalog *catalog, stack_ref ref, size_t first);

/* "file:line", or as much of that as is known; a `line` of 0 means the function's first. */
void describe__location(struct strbuf *out, const struct function *function, u32 line);

/*
 * The function to blame for what happened at a stack: the innermost of the user's own, or else the
 * innermost in Python. NULL if there is neither.
 */
const struct function *describe__culprit(const struct catalog *catalog, stack_ref ref);
