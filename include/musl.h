/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A thread that waits for one of musl's condition variables sleeps on a futex in a node on its own
 * stack. The variable points at both ends of a list of such nodes, and so tells whose waiter it is.
 */
#pragma once

#include "integers.h"

struct musl_waiter {
	__u64 links[2]; /* towards each end */
	__u32 state, futex;
};

#define MUSL_WAITER_FUTEX __builtin_offsetof(struct musl_waiter, futex)
#define MAX_MUSL_WAITERS  4096

/* Where interpreters share the GIL, it lies within so many bytes from the start of _PyRuntime. */
#define GIL_SEARCH_SIZE 2048

static inline bool musl_waiter__may_have(__u64 futex)
{
	return (futex - MUSL_WAITER_FUTEX) % sizeof(__u64) == 0;
}

static inline bool musl_waiter__is_waiting(const struct musl_waiter *waiter)
{
	return waiter->state == 0 && waiter->futex == 2;
}
