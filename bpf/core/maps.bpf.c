// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/maps.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile struct config config = {};

/* Read by every probe, so kept off the cache lines that are written. */
volatile __u32 epoch __attribute__((aligned(64)));
volatile __u32 codes_freed;
volatile bool stopped;
__u64 counters[NR_COUNTERS] __attribute__((aligned(64)));
