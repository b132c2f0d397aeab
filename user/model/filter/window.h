/* SPDX-License-Identifier: MIT */
/*
 * The stage for -r. Paired events come out as if only that time had been traced: calls that are
 * open at its start become context, and those open at its end are unfinished.
 */
#pragma once

#include "model/sink.h"

/* Both count from EVENT_START; `to_ns` is 0 for no end. */
struct sink *window__new(u64 from_ns, u64 to_ns, struct sink *next);
