/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Keeps the shadow stack in step with the interpreter's frame chain, which is the truth.
 *
 * Going up the chain from a probe's frame, the first frame that the shadow stack knows is nearly
 * always its top. Frames passed on the way were never entered: shims, or generators that pass a
 * throw() on. If it is the one below the top, the top has ended. If there is none, the chain
 * belongs to another strand, as after a greenlet switch, or to one that is not known, as after
 * attaching, a fork or a gap; then its frames are pushed as context.
 */
#pragma once

#include "lib/maps.h"

struct sighting {
	__u64 frame;   /* the innermost one that is on the chain, or 0 */
	__u64 gone;    /* one that has just been taken off it, or 0 */
	__u32 how;     /* the top has ended, if it has */
	__u32 flags;   /* for any push */
	bool entering; /* `frame` is new, and the caller will push it */
};

/* Fails with -ENOENT or -EFAULT if names or pages are needed, and with -E2BIG when too deep. */
int reconcile(struct thread *thread, const struct sighting *seen);
