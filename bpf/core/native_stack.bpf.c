// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/native_stack.h"

#include "core/frame.h"
#include "core/tstate.h"

static __noinline int send_page(struct thread *thread, enum stack_level level, __u64 address)
{
	struct memory_record *record;
	char first;

	/* A large local array may have pages that were never touched, with frames beyond them. */
	if (bpf_probe_read_user(&first, sizeof(first), (const void *)address))
		return 0;
	record = native_stack__reserve(thread, RECORD_MEMORY, level, sizeof(*record));
	if (!record)
		return -ENOSPC;
	record->address = address;
	bpf_probe_read_user(record->bytes, sizeof(record->bytes), (const void *)address);
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

struct copy {
	struct thread *thread;
	__u64 start;
	enum stack_level level;
	int err;
};

static long copy_page(__u32 index, struct copy *copy)
{
	copy->err = send_page(copy->thread, copy->level, copy->start + (__u64)index * MEMORY_PIECE);
	return copy->err != 0;
}

__noinline int native_stack__send_memory(struct thread *thread, enum stack_level level,
					 __u64 stack_pointer)
{
	struct copy copy = { thread, stack_pointer & -MEMORY_PIECE, level };
	__u64 size, main_top, thread_top;

	if (!thread)
		return -EINVAL;
	/* The C library keeps a thread's descriptor at the top of its stack. */
	thread_top = arch__thread_pointer() - copy.start;
	main_top = current->mm->start_stack - copy.start;
	size = thread->dying ? MAX_CRASH_COPY : MAX_STACK_COPY;
	if (thread_top < size)
		size = thread_top;
	if (main_top < size)
		size = main_top;
	repeat((size + MEMORY_PIECE - 1) / MEMORY_PIECE, copy_page, &copy, start);
	return copy.err;
}

struct run_walk {
	struct thread *thread;
	struct frame frame;
	enum stack_level level;
	__u32 frames;
	int err;
};

static __always_inline int send_run(const struct run_walk *walk, __u64 anchor)
{
	struct run_record *record =
		native_stack__reserve(walk->thread, RECORD_RUN, walk->level, sizeof(*record));

	if (!record)
		return -ENOSPC;
	record->anchor = anchor;
	record->frames = walk->frames;
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

/* A shim frame is a local variable of the eval loop; where there are none, frames have a flag. */
static long find_run(__u32 index, struct run_walk *walk)
{
	struct thread *thread = walk->thread;
	const struct py_layout *layout = &thread->image.layout;
	__u64 address = walk->frame.previous;
	int visible = frame__next(thread, &walk->frame);

	if (visible < 0)
		return 1;
	walk->frames += visible;
	if (layout->frame_is_entry == ABSENT) {
		if (peek_as(__u8, thread, address + layout->frame_owner) >=
		    layout->owner_first_shim)
			walk->err = send_run(walk, address);
	} else if (peek_as(__u8, thread, address + layout->frame_is_entry)) {
		walk->err = send_run(walk, 0);
	}
	return walk->err != 0;
}

__noinline int native_stack__send_runs(struct thread *thread, enum stack_level level)
{
	struct run_walk walk = { .thread = thread, .level = level };

	if (!thread)
		return -EINVAL;
	walk.frame.previous = tstate__frame(thread, tstate__find(thread, false));
	repeat(MAX_STACK_DEPTH, find_run, &walk, frame);
	return walk.err;
}

__noinline int native_stack__send(struct thread *thread, enum stack_level level)
{
	const struct pt_regs *regs = arch__user_registers();
	struct registers_record *record;
	__u64 stack_pointer;
	bool single_frames;

	if (!thread)
		return -EINVAL;
	single_frames = thread->image.layout.frame_owner == ABSENT &&
			thread->image.layout.frame_is_entry == ABSENT;
	record = native_stack__reserve(thread, RECORD_REGISTERS, level, sizeof(*record));
	if (!record)
		return -ENOSPC;
	record->head.detail = single_frames;
	bpf_probe_read_kernel(record->words, sizeof(record->words), regs);
	stack_pointer = PT_REGS_SP((const struct pt_regs *)record->words);
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return native_stack__send_memory(thread, level, stack_pointer)
		       ?: single_frames ? 0
					: native_stack__send_runs(thread, level);
}
