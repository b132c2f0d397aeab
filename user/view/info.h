/* SPDX-License-Identifier: MIT */
/* Prints a summary: in short at the end of a run, and in full for `info`. */
#pragma once

#include "model/summary.h"
#include "view/output.h"

/*
 * On stderr: events, losses, gaps, notes, untraced processes, and why nothing was captured. The
 * first line starts with `label`, unless that is NULL.
 */
void info__notify(const struct summary *summary, const char *label);

/* On stderr: an -r or a --tid that nothing could have passed, and what would do. */
void info__notify_unmatched(const struct summary *summary, const struct filter *filter);

/* The JSON `summary` line. Flushes. */
int info__print_summary_line(const struct summary *summary, struct output *out);

/* The `info` view, as text or as JSON lines that end with the summary line. Flushes. */
int info__print(const struct summary *summary, struct output *out);

/* Passes each loss, gap and note to `say`, along with `out`. */
void info__say_shortfalls(const struct summary *summary, struct output *out,
			  void (*say)(struct output *out, const char *heading, const char *text));
