/* SPDX-License-Identifier: MIT */
/* The sites in an interpreter that are not part of its probe plan: those of -e and the like.
 */
#pragma once

#include "python/plan/plan.h"

enum extra_site_kind {
	SITES_GC,
	SITES_IMPORT,
	SITES_COMPILE,
	SITES_EXCEPTION,     /* the operand is a frame object that an exception has reached */
	SITES_TRACEBACK_END, /* the operand is an entry of a traceback that is being freed */
	SITES_BUILTIN,
	SITES_MODULE, /* the arguments are a module's code, about to run, and its globals */
	SITES_RAISE,  /* the argument is a frame that an exception has reached */
	SITES_FINALIZE,
};

/* Fills an empty list. Fails with -ENOTSUP, and the reason, if the build has no such sites. */
int extra_sites__find(int fd, const struct plan *plan, enum extra_site_kind kind,
		      extra_site_list *sites);
