/* SPDX-License-Identifier: MIT */
/* What this kernel and these privileges allow. Where it does no harm, a feature is tried. */
#pragma once

#include "base/base.h"

/* Each returns 0, or fails with the cause and a remedy. */
int features__btf(void);
int features__bpf(void);
int features__kernel_reads(void);
int features__sleepable_uprobes(void);
int features__multi_links(void);
int features__perf_uprobes(void);
int features__sampling(void);
int features__watchpoints(void);
int features__other_users(void);
int features__replaced_files(void);
int features__priority(void);
int features__kernel_symbols(void);

bool features__has_tracepoint(const char *name);
