/* SPDX-License-Identifier: MIT */
/*
 * CPUs that come and go, by hotplug or over a suspend. A perf event can be opened only on one that
 * is online, and stays dead once that has been offline.
 */
#pragma once

#include "base/clock.h"

/* How often to look. */
#define CPUS_PERIOD_NS (500 * NS_PER_MS)

/* Differs after any CPU has come or gone, even if it is back. */
u64 cpus__stays(void);
