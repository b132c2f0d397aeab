/* SPDX-License-Identifier: MIT */
/*
 * CPUs that come and go, by hotplug or over a suspend. A perf event can be opened only on one that
 * is online, and stays dead once that has been offline.
 */
#pragma once

#include "base/clock.h"

/* How often to look. */
#define CPUS_PERIOD_NS (500 * NS_PER_MS)

/* Differs for each stay online of a CPU. 0 while it is offline, or if sysfs does not say. */
u64 cpu__stay(int cpu);

/* Differs after any CPU has come or gone, even if it is back. */
u64 cpus__stays(void);
