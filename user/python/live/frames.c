// SPDX-License-Identifier: MIT
#include "python/live/frames.h"

#include "base/hashmap.h"
#include "python/live/objects.h"

#define CODE_UNIT 2
#define TAG_BITS  UINT64_C(7)

static u64 current_frame(struct remote *remote, u64 tstate)
{
	const struct py_layout *layout = remote->layout;
	u64 frame = remote__word(remote, tstate, layout->tstate_frame);

	return layout->cframe_frame == ABSENT ? frame
					      : remote__word(remote, frame, layout->cframe_frame);
}

/* In a free-threaded build each thread may run a copy of its own. */
static u64 bytecode_of(struct remote *remote, const struct raw_frame *frame)
{
	const struct py_layout *layout = remote->layout;
	u32 copy = remote__u32(remote, frame->address, layout->frame_copy);

	if (!copy)
		return frame->code + layout->code_bytecode;
	return remote__item(remote, remote__word(remote, frame->code, layout->code_copies),
			    sizeof(u64), copy);
}

static s64 instruction_offset(struct remote *remote, const struct raw_frame *frame)
{
	const struct py_layout *layout = remote->layout;
	s64 index = (s32)remote__u32(remote, frame->address, layout->frame_instr);

	if (layout->instr_form == INSTR_POINTER)
		return (s64)(remote__word(remote, frame->address, layout->frame_instr) -
			     bytecode_of(remote, frame));
	return layout->instr_form == INSTR_UNIT_INDEX ? index * CODE_UNIT : index;
}

static bool is_shim(struct remote *remote, u64 frame)
{
	const struct py_layout *layout = remote->layout;

	return layout->frame_owner != ABSENT &&
	       remote__u8(remote, frame, layout->frame_owner) >= layout->owner_first_shim;
}

/* A frame still being set up, or the one that checks what __init__ returns, which never starts. */
static bool is_incomplete(struct remote *remote, const struct raw_frame *frame)
{
	u16 member = remote->layout->code_first_traceable;

	return member != ABSENT &&
	       frame->offset < (s64)remote__u32(remote, frame->code, member) * CODE_UNIT;
}

bool frames__walk(struct remote *remote, u64 tstate, raw_frame_list *frames)
{
	const struct py_layout *layout = remote->layout;
	scoped(hashmap__drop) struct hashmap seen = {};
	u64 address = current_frame(remote, tstate);

	while (address) {
		struct raw_frame frame = {
			.address = address,
			.code = remote__word(remote, address, layout->frame_code) & ~TAG_BITS,
			.globals = remote__word(remote, address, layout->frame_globals),
		};

		if (frames->len >= MAX_FRAMES || hashmap__slot(&seen, address)->value++ ||
		    !remote__read(remote, address + layout->frame_previous, &address, sizeof(u64)))
			return false;
		if (is_shim(remote, frame.address))
			continue;
		if (!object__is(remote, frame.code, "code"))
			return false;
		frame.offset = instruction_offset(remote, &frame);
		if (!is_incomplete(remote, &frame))
			vec__push(frames, frame);
	}
	return remote->budget > 0;
}

bool frames__walk_thread(struct remote *remote, const py_thread_list *threads, u32 tid,
			 raw_frame_list *frames)
{
	for (size_t i = threads->len; i--;)
		if (threads->items[i].tid == tid &&
		    !frames__walk(remote, threads->items[i].tstate, frames))
			return false;
	return true;
}
