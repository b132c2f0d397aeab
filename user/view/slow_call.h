/* SPDX-License-Identifier: MIT */
/* One slow call of a watched function, with where its time went. */
#pragma once

#include "model/event.h"
#include "view/output.h"

struct slow_calls {
	struct catalog *catalog;
	struct output *out;
	u64 unix_offset_ns; /* added to a time of the stream */
};

/* Prints and flushes. */
int slow_calls__print(const struct slow_calls *view, const struct event *event);
