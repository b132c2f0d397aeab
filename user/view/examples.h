/* SPDX-License-Identifier: MIT */
/* A sink for paired events that keeps the slowest calls of each function that has values. */
#pragma once

#include "model/sink.h"

struct sink *examples__new(void);

/* Appends a line for each, slowest first: its duration, a tab and the call. */
void examples__put(struct sink *sink, const struct catalog *catalog, function_ref function,
		   struct strbuf *out);
