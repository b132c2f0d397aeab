/* SPDX-License-Identifier: MIT */
/* What a thread waits for in a system call other than futex, and which processes can end that. */
#pragma once

#include "base/intern.h"
#include "proc/blocked.h"
#include "proc/family.h"
#include "proc/openers.h"
#include "python/dump/blocker.h"

/* What is read of the machine, each part once and when it is needed. Set `strings`. */
struct system_view {
	struct intern *strings;
	bool is_thorough; /* any process may have a pipe open, and not only a relative */

	struct family family;
	struct openers openers;
	struct descriptors descriptors;
};

/* Has it read anew. */
void system_view__forget(struct system_view *view);

/* Appends to `releasers` only if nothing but one of those processes can end the wait. */
struct blocker system_wait__explain(struct system_view *view, u32 pid, u32 tid,
				    const struct blocked_call *call, pid_list *releasers);
