/* SPDX-License-Identifier: MIT */
/* What is behind the futex that a thread sleeps on: the GIL, a lock, a thread, a condition. */
#pragma once

#include "base/intern.h"
#include "proc/blocked.h"
#include "python/dump/blocker.h"
#include "python/live/frames.h"

struct futex_wait {
	struct remote *remote;
	const py_thread_list *states;
	struct intern *strings;
	u32 tid;
	const raw_frame_list *frames;
	const struct blocked_call *call;
};

/* With the holder, where that is written down. BLOCKER_NONE for any other system call. */
struct blocker futex_wait__explain(const struct futex_wait *wait);
