/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The values of calls. A push or a pop is too deep in the program to read any, so for a frame that
 * has some it leaves its event undone. The program then reads them, and emits the event if --if
 * lets it. For programs that may sleep.
 */
#pragma once

#include "calls/call_stack.h"
#include "calls/paths.h"

/* Makes the frame the reader's, and returns the paths to read. */
int values__prepare(struct shadow *shadow, struct object_reader *reader, __u32 place,
		    __u64 operand);

/* `reader` is NULL if there was none to be had. */
int values__finish_call(struct shadow *shadow, struct object_reader *reader);
int values__finish_return(struct shadow *shadow, struct object_reader *reader);

static __always_inline bool values__are_due(const struct shadow *shadow)
{
	return config.values && shadow->due;
}

/*
 * `place` is an enum result_place, and `operand` the result or the instruction, as that says. Each
 * step is a call of its own from the program, to stay within the 512 bytes of stack.
 */
static __always_inline void values__read(struct shadow *shadow, __u32 place, __u64 operand)
{
	struct object_reader *reader = reader__take();

#pragma nounroll
	for (int faults = 0; reader && faults < MAX_READER_FAULTS; faults++) {
		paths__read(&shadow->thread, reader,
			    values__prepare(shadow, reader, place, operand));
		if (!shadow->thread.fault || peek__fault_in(&shadow->thread))
			break;
	}
	if (shadow->due == DUE_CALL)
		values__finish_call(shadow, reader);
	else
		values__finish_return(shadow, reader);
	shadow->due = DUE_NOTHING;
	reader__leave(reader);
}
