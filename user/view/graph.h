/* SPDX-License-Identifier: MIT */
/* The merged call tree of each process, as text or as JSON `node` lines. */
#pragma once

#include "model/filter.h"
#include "view/output.h"

/*
 * Applies the filter, prints and flushes. With -F it prints callers first, then callees, so build
 * the profile through filter__keeping_callers().
 */
int graph__print(const struct profile *profile, const struct filter *filter, struct output *out);
