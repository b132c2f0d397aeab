/* SPDX-License-Identifier: MIT */
/* The sites in an interpreter that are not part of its probe plan: those of -e and --builtins. */
#pragma once

#include "python/plan/plan.h"

enum point_kind {
	POINTS_GC,
	POINTS_IMPORT,
	POINTS_COMPILE,
	POINTS_EXCEPTION,
	POINTS_BUILTIN,
};

/* Fills an empty list. Fails with -ENOTSUP, and the reason, if the build has no such sites. */
int points__find(int fd, const struct plan *plan, enum point_kind kind, point_list *points);
