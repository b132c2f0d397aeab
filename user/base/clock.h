/* SPDX-License-Identifier: MIT */
/* Time in nanoseconds, on the clock that BPF programs read. */
#pragma once

#include <time.h>

#include "base/base.h"

#define NS_PER_US  UINT64_C(1000)
#define NS_PER_MS  UINT64_C(1000000)
#define NS_PER_SEC UINT64_C(1000000000)

static inline u64 clock__read(clockid_t clock)
{
	struct timespec now = {};

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SEC + now.tv_nsec;
}

/* CLOCK_MONOTONIC as the kernel has it, without the offset of a time namespace. */
u64 clock__now(void);
