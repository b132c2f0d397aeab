/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Brings the shadow stack in line with the fact that a site states. For programs that may sleep. */
#pragma once

#include "calls/reconcile.h"

/* An attempt that fails learns a name or faults in a page; the last ones make do without. */
#define MAX_ATTEMPTS  64
#define LAST_ATTEMPTS 3

/* The fact of any site outside the interpreter's loop: the current frame has called it. */
#define ROLE_WITHIN NR_ROLES

struct site_hit {
	struct site_meaning meaning;
	__u32 flags; /* for any push */
	__u64 frame; /* from the site's register, or 0 */
	__u64 stack_pointer;
};

int slow_path__announce(struct shadow *shadow);
int slow_path__apply(struct shadow *shadow, const struct site_hit *hit);
int slow_path__learn_names(struct shadow *shadow, bool whole_chain);

/* Sees to what made an attempt fail. */
static __always_inline int slow_path__remedy(struct shadow *shadow, int err)
{
	if (err != -EFAULT)
		err = slow_path__learn_names(shadow, err == -ESTALE);
	return err == -EFAULT ? peek__fault_in(&shadow->thread) ?: -EAGAIN : err;
}

static __always_inline int slow_path__apply_with_remedies(struct shadow *shadow,
							  struct site_hit *hit)
{
	bool rebuilt = false;

	for (int i = 0; i < MAX_ATTEMPTS; i++) {
		int err = slow_path__apply(shadow, hit), failure;

		if ((err != -ENOENT && err != -EFAULT && err != -ESTALE) ||
		    (err == -ESTALE && rebuilt))
			return err;
		failure =
			i < MAX_ATTEMPTS - LAST_ATTEMPTS ? slow_path__remedy(shadow, err) : -E2BIG;
		if (failure == -EAGAIN)
			continue;
		if (err == -ESTALE)
			rebuilt = !reconcile__rebuild(shadow);
		else if (failure && hit->flags)
			return err;
		else if (failure)
			hit->flags = PUSH_NAMELESS;
	}
	return -EFAULT;
}

static __always_inline int slow_path__handle(struct shadow *shadow, struct site_hit *hit)
{
	int err;

	if (!shadow->probed)
		slow_path__announce(shadow);
	if (config.focus)
		shadow__shed(shadow);
	err = slow_path__apply_with_remedies(shadow, hit);
	if (err == -EINVAL)
		count(COUNT_NO_THREAD_STATE);
	else if (err == -EFAULT || err == -ESTALE)
		count(COUNT_UNREADABLE_FRAME);
	return err;
}
