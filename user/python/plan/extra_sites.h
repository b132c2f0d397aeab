/* SPDX-License-Identifier: MIT */
/* The sites in an interpreter that are not part of its probe plan: those of -e and --builtins. */
#pragma once

#include "python/plan/plan.h"

enum extra_site_kind {
	SITES_GC,
	SITES_IMPORT,
	SITES_COMPILE,
	SITES_EXCEPTION,
	SITES_BUILTIN,
};

/* Fills an empty list. Fails with -ENOTSUP, and the reason, if the build has no such sites. */
int extra_sites__find(int fd, const struct plan *plan, enum extra_site_kind kind,
		      extra_site_list *sites);
