/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* System calls. */
#pragma once

#include "record.h"

/* -ERESTART, as the result of a call that was cut short and will go on. */
#define SYSCALL_RESTARTED (-85)

/* detail: 1 if a label came for it. */
struct syscall_record {
	struct record head;
	__u64 duration_ns;
	__s64 result;
	__u32 number;
};
