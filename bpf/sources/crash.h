/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reporting a crash, and telling a kill for lack of memory from any other SIGKILL. */
#pragma once

#include "core/emit.h"
#include "records/crash.h"

enum {
	SIGILL = 4,
	SIGABRT = 6,
	SIGBUS = 7,
	SIGFPE = 8,
	SIGKILL = 9,
	SIGSEGV = 11
};

static __always_inline void crash__report(struct crash_record *record)
{
	record->head.ts = bpf_ktime_get_ns();
	if (emit__quiet(&record->head, sizeof(*record)))
		count(COUNT_RING_FULL);
}

static __always_inline bool crash__is_oom_victim(void)
{
	struct signal_struct *signal = current->signal;

	return signal->oom_mm && signal->group_exit_code == SIGKILL;
}

static __always_inline struct crash_record crash__oom_record(void)
{
	return (struct crash_record){ .head = { .kind = RECORD_CRASH,
						.detail = CRASH_OUT_OF_MEMORY },
				      .fatal.signal = SIGKILL };
}
