/* SPDX-License-Identifier: MIT */
/*
 * The stage for -r. Paired events come out as if only that time had been traced: calls that are
 * open at its start become context, and those open at its end are unfinished.
 */
#pragma once

#include "model/filter/range.h"
#include "model/sink.h"

struct sink *window__new(const struct time_range *range, struct sink *next);
