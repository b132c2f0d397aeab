// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/stack.h"

#include "core/names.h"
#include "core/tstate.h"

/* The loop keeps its counts in the piece, as the verifier does not follow map memory. */
struct walk {
	struct thread *thread;
	struct frames_record *piece;
	struct frame frame;
	__u64 last_code;
	int function; /* of last_code */
	int err;
};

static __noinline int send_piece(struct thread *thread, struct frames_record *piece)
{
	__u64 size =
		offsetof(struct frames_record, frames) + piece->count * sizeof(piece->frames[0]);
	int err;

	barrier_var(size);
	if (size > sizeof(*piece) || size < sizeof(piece->head))
		return -EINVAL;
	piece->head.ts = bpf_ktime_get_ns();
	err = thread->dying ? emit__quiet(&piece->head, size)
			    : emit__try(thread, &piece->head, size);
	piece->head.detail = 0;
	piece->count = 0;
	return err;
}

static long add_frame(__u32 index, struct walk *walk)
{
	struct thread *thread = walk->thread;
	struct frames_record *piece = walk->piece;
	int visible, offset;

	if (!walk->frame.previous)
		return 1;
	visible = frame__read_visible(thread, walk->frame.previous, &walk->frame);
	if (visible < 0)
		walk->frame.previous = 1;
	if (visible <= 0)
		return visible < 0;

	if (walk->frame.code != walk->last_code) {
		walk->last_code = walk->frame.code;
		walk->function = names__learn(thread, &walk->frame);
		if (walk->function == -EFAULT)
			walk->function = names__delegate(thread, &walk->frame);
		if (walk->function <= 0) {
			count(COUNT_UNNAMED);
			walk->function = 0;
		}
	}
	offset = frame__offset(thread, &walk->frame);
	piece->frames[piece->count % FRAMES_PIECE] =
		(struct frame_record){ walk->function, offset };
	if (++piece->count == FRAMES_PIECE)
		walk->err = send_piece(thread, piece);
	return walk->err != 0;
}

__noinline int stack__send_python(struct thread *thread, enum stack_level level)
{
	struct walk walk = { .thread = thread };
	__u64 slot = level - STACK_IN_TASK;

	barrier_var(slot);
	if (!thread || slot >= NR_STACK_LEVELS - STACK_IN_TASK)
		return -EINVAL;
	walk.piece = &thread->stacks[slot];
	walk.piece->head = (struct record){ 0, thread->who, RECORD_FRAMES, level, FRAMES_FIRST };
	walk.piece->count = 0;

	walk.frame.previous = tstate__frame(thread, tstate__find(thread, false));
	repeat(MAX_STACK_DEPTH, add_frame, &walk, frame);
	if (walk.frame.previous) {
		walk.piece->head.detail |= FRAMES_CUT;
		count(COUNT_STACK_CUT);
	}
	return walk.err ?: send_piece(thread, walk.piece);
}
