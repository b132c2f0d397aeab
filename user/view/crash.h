/* SPDX-License-Identifier: MIT */
/* The report of a crash: the signal, the stack and, where calls are traced, the last of them. */
#pragma once

#include "model/sink.h"
#include "view/output.h"

/* Writes a report, in text or JSON, at each EVENT_CRASH. All events go on to `next`, if given. */
struct sink *crash_report__new(const struct catalog *catalog, struct output *out,
			       struct sink *next);

/* For catalog__rotate(): it remembers the functions of the last calls. */
void crash_report__forget(struct sink *sink);

/* A line for each frame, outermost first. One that repeats is counted. */
void crash__put_stack(struct output *out, const struct catalog *catalog, stack_ref ref);
