// SPDX-License-Identifier: MIT
#include "python/live/frames.h"

#include "base/hashmap.h"
#include "python/live/objects.h"

#define CODE_UNIT      2
#define FRAME_RETURNED 1
#define FRAME_RAISED   3
#define MAX_AWAITS     256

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

static struct raw_frame frame_at(struct remote *remote, u64 address)
{
	return (struct raw_frame){
		.address = address,
		.code = remote__word(remote, address, remote->layout->frame_code) & ~CODE_TAG_BITS,
		.globals = remote__word(remote, address, remote->layout->frame_globals),
	};
}

/* A shim is a local variable of the eval loop. Where there are none, frames have a flag. */
static void mark_entry(raw_frame_list *frames, u64 shim)
{
	if (frames->len && !vec__last(frames)->is_entry) {
		vec__last(frames)->is_entry = true;
		vec__last(frames)->anchor = shim;
	}
}

static bool has_entry_flag(struct remote *remote, u64 frame)
{
	const struct py_layout *layout = remote->layout;

	if (layout->frame_is_entry == ABSENT)
		return layout->frame_owner == ABSENT;
	return remote__u8(remote, frame, layout->frame_is_entry);
}

bool frames__walk_from(struct remote *remote, u64 address, raw_frame_list *frames)
{
	const struct py_layout *layout = remote->layout;
	scoped(hashmap__drop) struct hashmap seen = {};

	while (address) {
		struct raw_frame frame = frame_at(remote, address);

		if (frames->len >= MAX_FRAMES || hashmap__slot(&seen, address)->value++ ||
		    !remote__read(remote, address + layout->frame_previous, &address, sizeof(u64)))
			return false;
		if (is_shim(remote, frame.address)) {
			mark_entry(frames, frame.address);
			continue;
		}
		if (!object__is(remote, frame.code, "code"))
			return false;
		frame.offset = instruction_offset(remote, &frame);
		if (!is_incomplete(remote, &frame))
			vec__push(frames, frame);
		if (has_entry_flag(remote, frame.address))
			mark_entry(frames, 0);
	}
	return remote->budget > 0;
}

bool frames__walk(struct remote *remote, u64 tstate, raw_frame_list *frames)
{
	return frames__walk_from(remote, current_frame(remote, tstate), frames);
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

static u64 end_of_values(struct remote *remote, u64 frame)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 base = remote__word(remote, frame, offsets->frame_values);

	if (offsets->frame_values_end != ABSENT)
		return remote__word(remote, frame, offsets->frame_values_end);
	return (base ?: frame + remote->layout->frame_locals) +
	       remote__u32(remote, frame, offsets->frame_depth) * sizeof(u64);
}

u64 frames__of_generator(struct remote *remote, u64 object)
{
	const struct py_layout *layout = remote->layout;

	/* Each of these stands for the generator that is its first field. */
	if (object__is(remote, object, "async_generator_asend") ||
	    object__is(remote, object, "async_generator_athrow") ||
	    object__is(remote, object, "coroutine_wrapper"))
		object = remote__word(remote, object, remote->offsets->object_size);
	if (!object__is(remote, object, "coroutine") && !object__is(remote, object, "generator") &&
	    !object__is(remote, object, "async_generator"))
		return 0;
	if (layout->generator_frame == ABSENT)
		return remote__word(remote, object, remote->offsets->object_size);
	if (remote__u8(remote, object, layout->generator_state) == layout->state_cleared)
		return 0;
	return object + layout->generator_frame;
}

struct raw_frame frames__suspended(struct remote *remote, u64 address)
{
	struct raw_frame frame = frame_at(remote, address);

	frame.offset = instruction_offset(remote, &frame);
	/* From 3.13 it points past the instruction that has yielded. */
	if (py_version__since(&remote->plan->version, 13))
		frame.offset -= CODE_UNIT;
	return frame;
}

/* It is the frame's last value, or from 3.15 the one before. */
u64 frames__awaited(struct remote *remote, const struct raw_frame *frame)
{
	u64 end = end_of_values(remote, frame->address);
	size_t back = 1 + py_version__since(&remote->plan->version, 15);

	if (!end || frame->offset < 0 || is_incomplete(remote, frame))
		return 0;
	return remote__word(remote, end - back * sizeof(u64), 0) & ~CODE_TAG_BITS;
}

void frames__walk_awaits(struct remote *remote, u64 address, raw_frame_list *frames)
{
	for (int i = 0; address && i < MAX_AWAITS; i++) {
		struct raw_frame frame = frames__suspended(remote, address);

		if (remote__word(remote, address, remote->layout->frame_previous) ||
		    !object__is(remote, frame.code, "code") ||
		    !(remote__u32(remote, frame.code, remote->layout->code_flags) &
		      GENERATOR_FLAGS))
			return;
		vec__push(frames, frame);
		address = frames__of_generator(remote, frames__awaited(remote, &frame));
	}
}

bool frames__outlives_call(struct remote *remote, u64 address)
{
	const struct py_layout *layout = remote->layout;
	int8_t state = (int8_t)remote__u8(remote, address, layout->frame_state);

	if (!remote__word(remote, address, layout->object_type - sizeof(u64)))
		return false;
	if (layout->frame_state != ABSENT)
		return state == FRAME_RETURNED || state >= FRAME_RAISED;
	return !remote__word(remote, address, layout->frame_stacktop) &&
	       !remote__u8(remote, address, remote->offsets->frame_executing);
}
