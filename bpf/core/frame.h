/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reading one of the interpreter's frames. */
#pragma once

#include "core/peek.h"

struct frame {
	__u64 address, previous, code;
};

static __always_inline __u64 frame__word(const __u64 head[FRAME_HEAD_WORDS], __u64 offset)
{
	barrier_var(offset);
	return head[offset / 8 % FRAME_HEAD_WORDS];
}

static __always_inline void frame__parse(const struct thread *thread, __u64 address,
					 const __u64 head[FRAME_HEAD_WORDS], struct frame *frame)
{
	const struct py_layout *layout = &thread->image.layout;

	frame->address = address;
	frame->previous = frame__word(head, layout->frame_previous);
	frame->code = frame__word(head, layout->frame_code) & ~CODE_TAG_BITS;
}

int frame__read(struct thread *thread, __u64 address, struct frame *frame);

static __always_inline __u64 frame__previous(struct thread *thread, __u64 address)
{
	return peek_word(thread, address + thread->image.layout.frame_previous);
}

/* The running instruction's offset in the bytecode, in bytes; negative before the first. */
int frame__offset(struct thread *thread, const struct frame *frame);

/*
 * Reads a frame of a chain. Returns 1 for one that a Python program could see, and 0 for a shim
 * of the interpreter's own or one that is still being set up.
 */
int frame__read_visible(struct thread *thread, __u64 address, struct frame *frame);

/* Steps to the frame before this one, and returns the same; -ENOENT at the end of the chain. */
static __always_inline int frame__next(struct thread *thread, struct frame *frame)
{
	return frame->previous ? frame__read_visible(thread, frame->previous, frame) : -ENOENT;
}

/* For the frame of a generator, up to 3.10. */
static __always_inline bool frame__is_suspended(struct thread *thread, __u64 address)
{
	const struct py_layout *layout = &thread->image.layout;

	if (layout->frame_state == ABSENT)
		return peek_word(thread, address + layout->frame_stacktop);
	return peek_as(__u8, thread, address + layout->frame_state) == layout->state_suspended;
}

/*
 * For the frame of a generator that is leaving. 3.15 has yet to mark it as suspended, but has moved
 * it on to its RESUME, and that has an argument where RETURN_VALUE has none.
 */
static __always_inline bool frame__is_yielding(struct thread *thread, __u64 address)
{
	const struct py_layout *layout = &thread->image.layout;

	if (layout->instr_form != INSTR_POINTER)
		return frame__is_suspended(thread, address);
	return peek_as(__u8, thread, peek_word(thread, address + layout->frame_instr) + 1);
}

/* How a frame is leaving, where its site does not say. Returns an enum frame_end. */
int frame__how_it_ends(struct thread *thread, __u64 address, bool generator);
