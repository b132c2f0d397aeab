/* SPDX-License-Identifier: MIT */
/* User space's side of a hold, in which a process waits for its probes. See hold.bpf.c. */
#pragma once

#include "attach/tracee.h"

/* Since when a process needs probes, and the hold in which it may be waiting for them. */
struct start {
	u64 ns;
	u32 ticket; /* 0 if nothing held it */
};

/* False once it may have run on. */
bool holds__keep(const struct tracees *tracees, const struct start *start);

void holds__release(struct tracees *tracees, u32 ticket);
