/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The values of calls. A push or a pop is too deep in the program to read any, so for a frame that
 * has some it leaves its event undone. The program then reads them, and emits the event if --if
 * lets it. For programs that may sleep.
 */
#pragma once

#include "calls/call_stack.h"

int values__enter(struct shadow *shadow);

/* `result` is an enum result_place, and `operand` the result or the instruction, as that says. */
int values__leave(struct shadow *shadow, __u32 result, __u64 operand);

static __always_inline bool values__are_due(const struct shadow *shadow, enum values_due due)
{
	return config.values && shadow->due == due;
}
