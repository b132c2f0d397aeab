/* SPDX-License-Identifier: MIT */
/*
 * The stage of --if, --within and --group-by, for paired events. A call of -F that fails them gets
 * CALL_REJECTED, and a timed one is dropped. A call that is kept gets the function of its group.
 * Where that takes its result or its duration, all events wait for its end.
 */
#pragma once

#include "model/filter/filter.h"

/* `filter` must outlive it. */
struct sink *judge__new(const struct filter *filter, struct catalog *catalog, struct sink *next);

/* For catalog__rotate(), unless there are groups. */
void judge__keep(struct sink *sink);
