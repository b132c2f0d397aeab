/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The code objects whose watchpoints a thread has hit lately. */
#pragma once

#include "core/thread.h"

struct watched_code {
	__u64 code[NR_DEBUG_REGISTERS];
	__u32 next;
};

TASK_STATE(watched_code);

static __always_inline bool watched_code__has(const struct watched_code *watched, __u64 code)
{
	for (int i = 0; watched && i < NR_DEBUG_REGISTERS; i++)
		if (watched->code[i] == code)
			return code;
	return false;
}
