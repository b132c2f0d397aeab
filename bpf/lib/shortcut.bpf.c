// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lib/shortcut.h"

#include "lib/recent.h"
#include "lib/shadow_steps.h"
#include "lib/tstate.h"

/* Up to 3.10, a thread state's exception lies within so many words after its frame. */
#define TSTATE_WORDS 16

/*
 * The thread's last state may be another interpreter's by now. Its frame then has nothing to do
 * with the top of the shadow stack, so the shortcut is not taken.
 */
static __always_inline __u64 likely_frame(struct thread *thread)
{
	return thread->tstate ? tstate__frame(thread, thread->tstate) : 0;
}

/* From 3.11 the head has the instruction too. */
static __always_inline int offset_of(struct thread *thread, const struct frame *frame,
				     const __u64 head[FRAME_HEAD_WORDS])
{
	const struct py_layout *layout = &thread->image.layout;

	if (layout->instr_form != INSTR_POINTER || layout->frame_copy != ABSENT ||
	    layout->frame_instr / 8 >= FRAME_HEAD_WORDS)
		return frame__offset(thread, frame);
	return (int)(frame__word(head, layout->frame_instr) - frame->code - layout->code_bytecode);
}

__noinline bool shortcut__enter(struct thread *thread, __u64 address)
{
	const struct shadow_frame *parent;
	const struct recent_call *recent;
	__u64 head[FRAME_HEAD_WORDS];
	struct shadow_frame *top;
	struct frame frame;
	__u32 depth;
	int flags;

	if (!thread)
		return false;
	depth = thread->strand.depth;
	address = address ?: likely_frame(thread);
	if (depth >= MAX_DEPTH || depth - thread->strand.spilled >= SHADOW_WINDOW ||
	    bpf_copy_from_user(head, sizeof(head), (const void *)address))
		return false;
	frame__parse(thread, address, head, &frame);
	parent = strand__slot(thread, depth - 1);
	if (!frame.previous || frame.previous != parent->address)
		return false;
	recent = recent__find(thread, frame.code, config.aggregate ? parent->node : 0);
	if (!recent)
		return false;
	flags = recent->generator ? shadow__generator_flags(offset_of(thread, &frame, head),
							    recent->first_offset)
				  : 0;
	if (flags < 0)
		return false;

	top = strand__slot(thread, depth);
	top->address = address;
	top->stack_pointer = 0;
	top->key.function = recent->function;
	top->flags = flags;
	top->generator = recent->generator;
	shadow__begin(thread, top, recent->verdict, recent->node);
	return true;
}

/* For a site that does not say how the frame ends. Returns an enum frame_end, or -1. */
static __always_inline int ask_thread_state(struct thread *thread, __u64 frame, bool unlinked)
{
	const struct py_layout *layout = &thread->image.layout;
	const struct shadow_frame *top = strand__slot(thread, thread->strand.depth - 1);
	__u32 exception = (layout->tstate_exception - layout->tstate_frame) / sizeof(__u64);
	__u64 state[TSTATE_WORDS];

	if ((frame && frame != top->address) || exception >= TSTATE_WORDS ||
	    bpf_copy_from_user(state, sizeof(state),
			       (const void *)thread->tstate + layout->tstate_frame))
		return -1;
	if (!state[0] || state[0] != strand__top(thread, unlinked ? 1 : 0))
		return -1;
	barrier_var(exception);
	if (state[exception % TSTATE_WORDS])
		return END_EXCEPTION;
	return top->generator ? frame__how_it_ends(thread, top->address, true) : END_RETURN;
}

__noinline bool shortcut__leave(struct thread *thread, __u64 frame, __u32 role, bool unlinked)
{
	__u64 now = bpf_ktime_get_ns();
	int how = -1;

	if (!thread)
		return false;
	if (role == ROLE_LEAVE)
		how = ask_thread_state(thread, frame, unlinked);
	else if (frame && frame == strand__top(thread, 0) &&
		 (role == ROLE_RETURN || role == ROLE_YIELD))
		how = role == ROLE_RETURN ? END_RETURN : END_YIELD;
	if (how < 0)
		return false;
	shadow__end(thread, how, now);
	return true;
}
