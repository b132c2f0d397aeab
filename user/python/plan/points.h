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

struct point {
	u64 offset;
	u64 semaphore; /* a file offset too, or 0 */
	u8 role;       /* an enum event_role, or for builtins an enum foreign_role */
	bool emulated;
	struct site_operand operand;
};

typedef VEC(struct point) point_list;

/* Fills an empty list. Fails with -ENOTSUP, and the reason, if the build has no such sites. */
int points__find(int fd, const struct plan *plan, enum point_kind kind, point_list *points);
