// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/frame.h"

static __always_inline int read_head(struct thread *thread, __u64 address, struct frame *frame)
{
	__u64 head[FRAME_HEAD_WORDS];

	if (peek(thread, head, sizeof(head), address))
		return -EFAULT;
	frame__parse(thread, address, head, frame);
	return 0;
}

/* Not inlined, since its buffer would count against the stack of all that the caller calls. */
__noinline int frame__read(struct thread *thread, __u64 address, struct frame *frame)
{
	return thread && frame ? read_head(thread, address, frame) : -EINVAL;
}

/* Free-threaded builds give each thread a copy of the bytecode to specialise. */
static __always_inline __u64 bytecode_of(struct thread *thread, const struct frame *frame)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 copy = 0, copies;

	if (layout->frame_copy != ABSENT)
		copy = peek_as(__u32, thread, frame->address + layout->frame_copy);
	if (!copy)
		return frame->code + layout->code_bytecode;
	copies = peek_word(thread, frame->code + layout->code_copies);
	return peek_word(thread, copies + (1 + copy) * sizeof(__u64));
}

__noinline int frame__offset(struct thread *thread, const struct frame *frame)
{
	const struct py_layout *layout;
	__u64 field;

	if (!thread || !frame)
		return -1;
	layout = &thread->image.layout;
	field = frame->address + layout->frame_instr;
	if (layout->instr_form == INSTR_POINTER)
		return (int)(peek_word(thread, field) - bytecode_of(thread, frame));
	return peek_as(int, thread, field) * (layout->instr_form == INSTR_UNIT_INDEX ? 2 : 1);
}

__noinline int frame__read_visible(struct thread *thread, __u64 address, struct frame *frame)
{
	const struct py_layout *layout;
	int first;

	if (!thread || !frame)
		return -EINVAL;
	layout = &thread->image.layout;
	if (read_head(thread, address, frame))
		return -EFAULT;
	if (layout->frame_owner != ABSENT &&
	    peek_as(__u8, thread, address + layout->frame_owner) >= layout->owner_first_shim)
		return 0;
	if (layout->code_first_traceable == ABSENT)
		return 1;

	if (peek(thread, &first, sizeof(first), frame->code + layout->code_first_traceable))
		return -EFAULT;
	return frame__offset(thread, frame) >= 2 * first;
}

__noinline int frame__how_it_ends(struct thread *thread, __u64 address, bool generator)
{
	const struct py_layout *layout;
	__u64 tstate;

	if (!thread)
		return END_UNKNOWN;
	layout = &thread->image.layout;

	/* Where no global has the running thread's state, the frame was just found through it. */
	tstate = thread->image.globals.tstate_current;
	tstate = tstate ? peek_word(thread, tstate) : thread->tstate;
	if (peek_word(thread, tstate + layout->tstate_exception))
		return END_EXCEPTION;
	return generator && frame__is_yielding(thread, address) ? END_YIELD : END_RETURN;
}
