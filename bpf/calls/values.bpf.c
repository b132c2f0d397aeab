// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/values.h"

#include "calls/paths.h"
#include "calls/shadow_steps.h"
#include "core/names.h"

/* From 3.8, a frame that returns has only its result on its stack, and leaves it there. */
static __always_inline __u64 bottom_of_stack(struct thread *thread,
					     const struct object_reader *reader)
{
	const struct py_offsets *objects = objects_of(thread);

	if (objects->frame_values != ABSENT)
		return peek_word(thread, reader->frame + objects->frame_values);
	return reader->frame + thread->image.layout.frame_locals +
	       peek_as(__u32, thread, reader->code + objects->code_slots) * sizeof(__u64);
}

/* What seems a prefix may be an inline cache, so it is believed only where one can be needed. */
static __always_inline __u64 constant_at(struct thread *thread, const struct object_reader *reader,
					 __u64 instruction)
{
	const struct py_offsets *objects = objects_of(thread);
	__u64 constants = peek_word(thread, reader->code + objects->code_constants);
	__u64 count = tuple__length(thread, constants);
	__u32 units = peek_as(__u32, thread, instruction - 2), index = units >> 24;

	if ((__u8)units == objects->extended_arg && ((units & 0xff00) | index) < count)
		index |= units & 0xff00;
	return index < count ? tuple__item(thread, constants, index) : 0;
}

__noinline __u64 values__find_result(struct thread *thread, const struct object_reader *reader,
				     __u32 place, __u64 operand)
{
	struct frame frame = {};

	if (!thread || !reader)
		return 0;
	if (place == RESULT_ON_STACK)
		return peek_word(thread, bottom_of_stack(thread, reader)) & ~CODE_TAG_BITS;
	if (place != RESULT_CONSTANT)
		return place == RESULT_UNKNOWN ? 0 : operand;
	if (!operand) {
		frame = (struct frame){ reader->frame, .code = reader->code };
		operand = reader->code + thread->image.layout.code_bytecode +
			  frame__offset(thread, &frame);
	}
	return constant_at(thread, reader, operand);
}

static __always_inline const struct known_code *know_code(struct thread *thread,
							  struct object_reader *reader)
{
	struct known_code *known = paths__code(reader);
	const struct code *code;

	if (known->address != reader->code || known->image != thread->who.image ||
	    known->as_of != thread->epoch + codes_freed) {
		known->as_of = thread->epoch + codes_freed;
		code = names__lookup(thread, reader->code);
		paths__learn_code(thread, reader, code ? code->readings : ALL_READINGS);
	}
	return known;
}

/* That of a return has just been popped. */
static __always_inline __u32 depth_due(const struct shadow *shadow)
{
	return shadow->call_stack.depth - (shadow->due == DUE_CALL);
}

static __always_inline bool is_left_out(struct shadow *shadow)
{
	__u32 depth = shadow->call_stack.depth;

	return config.emits_calls && shadow->call_stack.emitted <= depth &&
	       emit__leaves_out(call_stack__slot(shadow, depth), shadow->due_ns);
}

__noinline int values__prepare(struct shadow *shadow, struct object_reader *reader, __u32 place,
			       __u64 operand)
{
	struct thread *thread = (struct thread *)shadow;
	const struct shadow_frame *top;
	const struct known_code *code;

	if (!config.values || !shadow || !reader)
		return 0;
	top = call_stack__slot(shadow, depth_due(shadow));
	thread->fault = 0;
	reader->may_sleep = true;
	reader->frame = top->address;
	if (shadow->due == DUE_CALL) {
		reader->code = shadow->due_code;
		return top->flags & FRAME_RESUMED ? 0 : (int)know_code(thread, reader)->at_entry;
	}
	if (is_left_out(shadow))
		return 0;
	reader->code =
		peek_word(thread, top->address + thread->image.layout.frame_code) & ~CODE_TAG_BITS;
	code = know_code(thread, reader);
	reader->result = code->at_return ? values__find_result(thread, reader, place, operand) : 0;
	return (int)code->at_return;
}

static __always_inline int judge(struct object_reader *reader)
{
	return paths__code(reader)->is_judged ? paths__judge(reader) : JUDGED_TRUE;
}

static __always_inline void send(struct shadow *shadow, struct object_reader *reader, __u32 depth,
				 enum values_moment moment, __u64 ts)
{
	const struct shadow_frame *frame = call_stack__slot(shadow, depth);

	reader->record.head =
		(struct record){ ts, shadow->thread.who, RECORD_VALUES, .detail = moment };
	reader->record.frame = frame->generator || config.watch ? frame->address : 0;
	reader->record.call_stack = shadow->call_stack.id;
	reader->record.depth = depth;
	reader__emit(&shadow->thread, reader);
}

/* A later stretch of a generator goes by what was read as it began. */
static __always_inline int recall(struct shadow *shadow, struct object_reader *reader, __u64 frame)
{
	struct paused_key key = { frame, shadow->thread.who.image };
	const struct paused_call *call = bpf_map_lookup_elem(&paused, &key);

	reader->record.began_ns = call ? call->start_ns : 0;
	return call && call->rejected ? JUDGED_FALSE : JUDGED_TRUE;
}

/* Makes the top frame one that -F does not match. */
static __always_inline void reject(struct shadow *shadow, __u32 depth)
{
	static const struct shadow_frame nobody;
	struct shadow_frame *top = call_stack__slot(shadow, depth);

	top->rejected = true;
	if (config.watch)
		top->wanted = false;
	else if (config.filtered)
		shadow__apply_filters(top, depth ? call_stack__slot(shadow, depth - 1) : &nobody,
				      shadow->due_verdict & ~MATCHES_ONLY);
	top->has_values = top->wanted || (!config.watch && !config.filtered);
}

__noinline int values__finish_call(struct shadow *shadow, struct object_reader *reader)
{
	int judged = JUDGED_TRUE;
	struct shadow_frame *top;
	bool resumes;
	__u32 depth;

	if (!config.values || !shadow)
		return -EINVAL;
	depth = shadow->call_stack.depth - 1;
	top = call_stack__slot(shadow, depth);
	resumes = top->flags & FRAME_RESUMED;
	if (reader)
		judged = resumes ? recall(shadow, reader, top->address) : judge(reader);
	if (judged == JUDGED_FALSE)
		reject(shadow, depth);
	top->start_ns = bpf_ktime_get_ns();
	if (!top->has_values)
		return 0;

	if (config.watch)
		watch__begin(shadow, top);
	if (reader && (reader->used || top->generator))
		send(shadow, reader, depth, resumes ? VALUES_AT_RESUME : VALUES_AT_ENTRY,
		     top->start_ns);
	/* One that its end will decide is held back as under -t. */
	if (config.emits_calls && (judged || top->generator))
		emit__call(shadow, top, depth);
	return 0;
}

/* Only a call that nothing is known of yet, and that no other call of -F takes along, can go. */
static __always_inline bool fails_at_end(struct shadow *shadow, struct object_reader *reader,
					 __u32 depth)
{
	const struct shadow_frame *top = call_stack__slot(shadow, depth);
	struct value_item duration = { ITEM_INT,
				       .number = (__s64)(shadow->due_ns - top->start_ns) };

	if (!config.emits_calls || !config.has_only || top->generator ||
	    shadow->call_stack.emitted > depth ||
	    (depth && call_stack__slot(shadow, depth - 1)->level))
		return false;
	paths__test(reader, value_plan.duration_tests, &duration);
	return judge(reader) == JUDGED_FALSE;
}

__noinline int values__finish_return(struct shadow *shadow, struct object_reader *reader)
{
	__u32 depth;

	if (!config.values || !shadow)
		return -EINVAL;
	depth = shadow->call_stack.depth;
	if (is_left_out(shadow) || (reader && fails_at_end(shadow, reader, depth)))
		return 0;
	if (reader && reader->used)
		send(shadow, reader, depth, VALUES_AT_RETURN, shadow->due_ns);
	if (config.emits_calls)
		emit__return(shadow, call_stack__slot(shadow, depth), depth, END_RETURN,
			     shadow->due_ns);
	else
		watch__emit(shadow, call_stack__slot(shadow, depth), RECORD_WATCH_END, END_RETURN);
	return 0;
}
