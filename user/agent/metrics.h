/* SPDX-License-Identifier: MIT */
/* The page that Prometheus reads, in its text format. */
#pragma once

#include "agent/pushes.h"
#include "model/summary.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct metrics_input {
	const struct services *services;
	const struct window_context *context;
	const struct summary *summary;
	const struct pushes *pushes;
	bool waits;	 /* are sampled */
	double overhead; /* percent */
};

void metrics__put(const struct metrics_input *input, struct strbuf *out);
