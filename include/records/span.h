/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Collections and imports. */
#pragma once

#include "record.h"

enum span_kind {
	SPAN_GC,
	SPAN_IMPORT, /* begins with a label */
	SPAN_COMPILE,
};

/* detail: SPAN_*. An end belongs to the begin with its stack pointer, if there is one. */
struct span_record {
	struct record head;
	__u64 stack_pointer;
	__s64 value; /* a generation; how many were collected; a module, or NULL */
};
