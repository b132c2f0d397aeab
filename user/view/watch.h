/* SPDX-License-Identifier: MIT */
/* What `watch` prints: each slow call as it ends, and at last how long all of them took. */
#pragma once

#include "model/filter/filter.h"
#include "view/output.h"

/* The -F and -t of `filter`, which must outlive the sink, narrow down what was captured. */
struct sink *watch_view__new(struct catalog *catalog, const struct filter *filter,
			     struct output *out);
