// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/fast_path.h"

#include "calls/recent.h"
#include "calls/shadow_steps.h"
#include "core/tstate.h"

/* One read gets a frame's instruction, or a thread state's frame and its exception. */
#define NR_WORDS 16

static __always_inline __u64 word_at(const __u64 words[NR_WORDS], __u64 offset)
{
	barrier_var(offset);
	return words[offset / sizeof(__u64) % NR_WORDS];
}

/* Up to 3.10 a frame is a big object. Later ones may end soon after their head. */
static __always_inline __u32 head_size(const struct py_layout *layout)
{
	return (layout->instr_form == INSTR_POINTER ? FRAME_HEAD_WORDS : NR_WORDS) * sizeof(__u64);
}

static __always_inline int offset_of(struct shadow *shadow, const struct frame *frame,
				     const __u64 head[NR_WORDS])
{
	const struct py_layout *layout = &shadow->thread.image.layout;
	__u64 instr = word_at(head, layout->frame_instr);

	if (layout->frame_copy != ABSENT || layout->frame_instr >= head_size(layout) ||
	    layout->frame_instr % sizeof(__u64))
		return frame__offset(&shadow->thread, frame);
	if (layout->instr_form == INSTR_POINTER)
		return (int)(instr - frame->code - layout->code_bytecode);
	return (int)instr * (layout->instr_form == INSTR_UNIT_INDEX ? 2 : 1);
}

/* From 3.12 a call that C makes has a shim between the two frames. */
static __always_inline bool is_called_by(struct shadow *shadow, const struct frame *frame,
					 __u64 caller)
{
	return frame->previous && caller &&
	       (frame->previous == caller ||
		frame__previous(&shadow->thread, frame->previous) == caller);
}

__noinline bool fast_path__enter(struct shadow *shadow, __u64 address)
{
	const struct shadow_frame *parent;
	const struct recent_call *recent;
	__u64 head[NR_WORDS] = {};
	struct shadow_frame *top;
	struct frame frame;
	__u32 depth;
	int flags;

	if (!shadow)
		return false;
	depth = shadow->call_stack.depth;
	/* If that state is another interpreter's by now, its frame will not fit the top. */
	address = address ?: tstate__frame(&shadow->thread, shadow->thread.tstate);
	if (depth >= MAX_DEPTH || depth - shadow->call_stack.spilled >= SHADOW_WINDOW ||
	    bpf_copy_from_user(head, head_size(&shadow->thread.image.layout),
			       (const void *)address))
		return false;
	frame__parse(&shadow->thread, address, head, &frame);
	parent = call_stack__slot(shadow, depth - 1);
	if (!is_called_by(shadow, &frame, parent->address))
		return false;
	recent = recent__find(shadow, frame.code, config.aggregate ? parent->node : 0);
	if (!recent)
		return false;
	flags = recent->generator ? shadow__generator_flags(shadow, offset_of(shadow, &frame, head),
							    recent->first_offset)
				  : 0;
	if (flags < 0)
		return false;

	top = call_stack__slot(shadow, depth);
	top->address = address;
	top->stack_pointer = 0;
	top->key.function = recent->function;
	top->flags = flags;
	top->generator = recent->generator;
	if (config.values)
		shadow->due_code = frame.code;
	focus__enter(shadow, frame.code, recent->verdict);
	shadow__begin(shadow, top, recent->verdict, recent->node);
	return true;
}

/* For a site that does not say how the frame ends. Returns an enum frame_end, or -1. */
static __always_inline int ask_thread_state(struct shadow *shadow, __u64 frame, bool unlinked)
{
	const struct py_layout *layout = &shadow->thread.image.layout;
	const struct shadow_frame *top = call_stack__slot(shadow, shadow->call_stack.depth - 1);
	__u32 exception = layout->tstate_exception - layout->tstate_frame;
	__u64 state[NR_WORDS];

	if ((frame && frame != top->address) || exception >= sizeof(state))
		return -1;
	if (!shadow->thread.tstate ||
	    bpf_copy_from_user(state, sizeof(state),
			       (const void *)shadow->thread.tstate + layout->tstate_frame) ||
	    !state[0] || state[0] != call_stack__top(shadow, unlinked ? 1 : 0)) {
		tstate__find(&shadow->thread, true); /* for the next time */
		return -1;
	}
	if (word_at(state, exception))
		return END_EXCEPTION;
	return top->generator && frame__is_yielding(&shadow->thread, top->address) ? END_YIELD
										   : END_RETURN;
}

__noinline bool fast_path__leave(struct shadow *shadow, __u64 frame, __u32 role, bool unlinked)
{
	int how = -1;
	__u64 now;

	if (!shadow)
		return false;
	now = shadow__now(shadow);
	if (role == ROLE_LEAVE)
		how = ask_thread_state(shadow, frame, unlinked);
	else if (frame && frame == call_stack__top(shadow, 0) &&
		 (role == ROLE_RETURN || role == ROLE_YIELD))
		how = role == ROLE_RETURN ? END_RETURN : END_YIELD;
	if (how < 0)
		return false;
	shadow__end(shadow, how, now);
	return true;
}
