/* SPDX-License-Identifier: MIT */
/* Plans the first target's probes while the kernel verifies the programs, for a quicker start. */
#pragma once

#include "attach/options.h"
#include "python/live/interpreters.h"

struct early_plan;
struct launch;

struct early_plan *early_plan__start(const struct capture_opts *opts, const struct launch *launch);

/* Waits for it and frees it. What failed is not in the cache, and fails again when it is needed. */
struct interpreter_cache *early_plan__finish(struct early_plan *early_plan);
