/* SPDX-License-Identifier: MIT */
/* The sink that prints paired events as the indented call tree of `trace` and `replay`. */
#pragma once

#include "model/sink.h"
#include "view/fold.h"
#include "view/output.h"

struct tree_opts {
	enum libcalls libcalls;
	bool focused; /* -F chose the outermost calls, so none of them counts as start-up */
};

/* It flushes `out` when it is flushed itself, and at EVENT_END. `opts` is copied. */
struct sink *tree__new(struct catalog *catalog, const struct tree_opts *opts, struct output *out);
