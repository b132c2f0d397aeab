// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * A few functions at no cost to the others. A hit of a hardware watchpoint is only a hint, since
 * anyone may look at a code object. So each is sent with the state of the frame that it concerns,
 * and user space tells from that whether a call has begun or ended.
 */
#include "sources/watchpoint.h"

#include "calls/call_stack.h"
#include "calls/cost.h"
#include "calls/paths.h"
#include "core/emit.h"
#include "core/frame.h"
#include "core/tstate.h"
#include "records/watch.h"

/* A frame that is being set up may be on the chain, and a shim before it. */
#define MAX_HIDDEN 4

/* Of the C stack, where the functions that tear a frame down have saved their registers. */
#define NR_SAVED_WORDS 24

#define MAX_BLOCKS    20
#define BLOCK_LOOP    120
#define BLOCK_HANDLER 257

#define BEFORE_FIRST_INSTRUCTION (-2)

#define LOWEST_OBJECT  (1ULL << 16)
#define HIGHEST_OBJECT (1ULL << 47)

static __always_inline bool is_generator(struct thread *thread, __u64 code)
{
	return peek_as(__u32, thread, code + thread->image.layout.code_flags) & GENERATOR_FLAGS;
}

static __always_inline __u32 references_to(struct thread *thread, __u64 object)
{
	return peek_as(__u32, thread, object + thread->image.layout.object_type - sizeof(__u64));
}

static __always_inline __u64 code_of(struct thread *thread, __u64 frame)
{
	return peek_word(thread, frame + thread->image.layout.frame_code) & ~CODE_TAG_BITS;
}

static __always_inline __u64 frame_size(struct thread *thread, __u64 code)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 words = peek_as(__u32, thread, code + layout->code_frame_words);

	if (layout->code_local_words != ABSENT)
		words += peek_as(__u32, thread, code + layout->code_local_words) +
			 layout->frame_locals / sizeof(__u64);
	return words * sizeof(__u64);
}

/* A block is three ints, its type first. Two types neither catch an exception nor delay a return.
 */
__noinline bool watchpoint__is_in_try(struct thread *thread, __u64 frame)
{
	const struct py_layout *layout;
	__u32 count;

	if (!thread)
		return false;
	layout = &thread->image.layout;
	count = peek_as(__u32, thread, frame + layout->frame_block_count);
	for (__u32 i = 0; i < MAX_BLOCKS && i < count; i++) {
		int type = peek_as(int, thread, frame + layout->frame_blocks + 3 * sizeof(int) * i);

		if (type != BLOCK_LOOP && type != BLOCK_HANDLER)
			return true;
	}
	return false;
}

/* Sends the hit as one about `address`. Its caller is the first visible frame from `outer` on. */
__noinline int watchpoint__send(struct thread *thread, struct watch_hit_record *hit, __u64 address,
				__u64 outer)
{
	struct frame frame = { address };
	const struct py_layout *layout;

	if (!thread || !hit)
		return -EINVAL;
	layout = &thread->image.layout;
	frame.code = hit->code;
	hit->frame = address;
	hit->offset = address ? frame__offset(thread, &frame) : 0;
	if (address && layout->frame_blocks != ABSENT) {
		hit->in_try = watchpoint__is_in_try(thread, address);
		hit->frame_references = references_to(thread, address);
	}
	frame.previous = outer;
	hit->caller = 0;
	for (int i = 0; i < MAX_HIDDEN && frame.previous && !hit->caller; i++)
		if (frame__next(thread, &frame) > 0)
			hit->caller = frame.address;
	hit->caller_offset = hit->caller ? frame__offset(thread, &frame) : 0;
	hit->awaited = hit->caller && is_generator(thread, frame.code);
	emit__event(thread, &hit->head, sizeof(*hit));
	return 0;
}

struct climb {
	struct thread *thread;
	struct frame frame;
	__u64 end;
};

static long find_stack_end(__u32 index, struct climb *climb)
{
	struct thread *thread = climb->thread;
	const struct py_layout *layout = &thread->image.layout;
	struct frame *frame = &climb->frame;

	if (!frame->previous || frame__read(thread, frame->previous, frame))
		return 1;
	if (layout->frame_owner != ABSENT
		    ? peek_as(__u8, thread,
			      frame->address + layout->frame_owner) /* 0: the thread */
		    : is_generator(thread, frame->code))
		return 0;
	climb->end = frame->address + frame_size(thread, frame->code);
	return 1;
}

/*
 * Such as one that is given the code as an argument. The room of a frame that is being made still
 * has the code of the last one there, but that had begun.
 */
static __always_inline bool is_of_other_code(struct thread *thread, __u64 start, __u64 end,
					     __u64 code)
{
	struct frame frame = { start, .code = code_of(thread, start) };
	int offset;

	if (!frame.code || frame.code == code || start + frame_size(thread, frame.code) != end)
		return false;
	offset = frame__offset(thread, &frame);
	return end - start != frame_size(thread, code) || offset == BEFORE_FIRST_INSTRUCTION ||
	       (!offset && !is_generator(thread, frame.code));
}

/*
 * A frame takes its reference to the code after it has got its room on the thread's stack, and
 * drops it before it gives that back. At both times it is not on the chain. Returns where such a
 * frame would be, if the stack holds more than the chain does; else 0.
 */
__noinline __u64 watchpoint__unlinked_frame(struct thread *thread, __u64 tstate, __u64 innermost,
					    __u64 code)
{
	struct climb climb = { thread, .frame.previous = innermost };
	__u64 top;

	if (!thread)
		return 0;
	top = peek_word(thread, tstate + thread->image.layout.tstate_stack_top);
	repeat(MAX_STACK_DEPTH, find_stack_end, &climb, frame);
	if (!top || top == climb.end || is_of_other_code(thread, climb.end, top, code))
		return 0;
	return top - frame_size(thread, code);
}

struct sweep {
	struct thread *thread;
	struct watch_hit_record *hit;
	__u64 innermost, stack_pointer, last;
};

/* Takes a frame object up to 3.10, and later a generator. */
static __always_inline void send_if_dead(struct sweep *sweep, __u64 object)
{
	struct thread *thread = sweep->thread;
	const struct py_layout *layout = &thread->image.layout;
	__u64 frame = object, code;

	if (layout->generator_frame != ABSENT) {
		if (peek_as(__u8, thread, object + layout->generator_state) !=
		    layout->state_cleared)
			return;
		frame += layout->generator_frame;
	}
	/* From 3.14 a frame forgets its code before it drops it. */
	code = code_of(thread, frame);
	if (frame == sweep->last ||
	    (code != sweep->hit->code && (code || layout->generator_frame == ABSENT)))
		return;
	sweep->hit->frame_references = references_to(thread, object);
	if (layout->generator_frame == ABSENT && sweep->hit->frame_references)
		return;
	sweep->last = frame;
	watchpoint__send(thread, sweep->hit, frame, sweep->innermost);
}

static long try_word(__u32 index, struct sweep *sweep)
{
	__u16 generator_frame = sweep->thread->image.layout.generator_frame;
	__u64 word;

	if (index < NR_GENERAL_REGISTERS)
		bpf_probe_read_kernel(&word, sizeof(word),
				      (void *)(unsigned long)arch__user_registers() +
					      (index & 15) * sizeof(word));
	else
		word = peek_word(sweep->thread,
				 sweep->stack_pointer +
					 (index - NR_GENERAL_REGISTERS) * sizeof(word));
	if (word % sizeof(word) || word < LOWEST_OBJECT || word >= HIGHEST_OBJECT)
		return 0;
	send_if_dead(sweep, word);
	if (generator_frame != ABSENT)
		send_if_dead(sweep, word - generator_frame);
	return 0;
}

/*
 * No list has a frame that is being torn down, but the C code that does it holds its address. So
 * each word at hand is tried. One that is no such address does not pass, or names no open call.
 */
__noinline int watchpoint__send_dead(struct thread *thread, struct watch_hit_record *hit,
				     __u64 innermost, __u64 stack_pointer)
{
	struct sweep sweep = { thread, hit, innermost, stack_pointer };

	if (!thread || !hit)
		return -EINVAL;
	repeat(NR_GENERAL_REGISTERS +
		       (thread->image.layout.generator_frame != ABSENT ? NR_SAVED_WORDS : 0),
	       try_word, &sweep, innermost);
	return 0;
}

static __always_inline void expect_call(struct thread *thread, __u64 code)
{
	struct watched_code *watched = watched_code__of(thread, current, true);

	if (watched && !watched_code__has(watched, code))
		watched->code[watched->next++ % NR_DEBUG_REGISTERS] = code;
	shadow__of(thread)->in_watched_call = true;
}

static __always_inline void at_instruction(struct thread *thread, struct watch_hit_record *hit,
					   __u64 frame)
{
	const struct py_layout *layout = &thread->image.layout;

	if (!frame || code_of(thread, frame) != hit->code)
		return;
	hit->name = peek_word(thread, hit->code + layout->code_name);
	if (layout->frame_function != ABSENT)
		hit->function = peek_word(thread, frame + layout->frame_function) & ~CODE_TAG_BITS;
	watchpoint__send(thread, hit, frame, frame__previous(thread, frame));
}

/* Returns the paths to read. Names are not learnt here, so those are all, and user space picks. */
__noinline int watchpoint__prepare_values(struct thread *thread, struct object_reader *reader,
					  __u64 frame, __u64 code)
{
	if (!config.values || !thread || !reader)
		return 0;
	thread->fault = 0;
	reader->may_sleep = false;
	reader->frame = reader->record.frame = frame;
	reader->code = code;
	paths__learn_code(thread, reader, ALL_READINGS);
	paths__code(reader)->address = 0;
	return (int)paths__code(reader)->at_entry;
}

__noinline int watchpoint__send_values(struct thread *thread, struct object_reader *reader)
{
	if (!config.values || !thread || !reader)
		return -EINVAL;
	reader->record.head = record__head(RECORD_VALUES, &thread->who);
	reader__emit(thread, reader);
	reader__leave(reader);
	return 0;
}

/* The compiler may have the first instruction read just before the frame goes on the chain. */
static __always_inline void send_values_at_start(struct thread *thread, __u64 tstate, __u64 frame,
						 __u64 code)
{
	struct object_reader *reader;

	if (thread->image.layout.tstate_stack_top != ABSENT && !is_generator(thread, code))
		frame = watchpoint__unlinked_frame(thread, tstate, frame, code) ?: frame;
	reader = frame && code_of(thread, frame) == code ? reader__take() : NULL;
	if (!reader)
		return;
	paths__read(thread, reader, watchpoint__prepare_values(thread, reader, frame, code));
	watchpoint__send_values(thread, reader);
}

SEC("perf_event")
int on_watchpoint(struct bpf_perf_event_data *ctx)
{
	/* Unlike the cookie of a link, the event's attributes are inherited by new threads. */
	__u64 cookie = BPF_CORE_READ((struct bpf_perf_event_data_kern *)ctx, event, attr.sig_data);
	struct watch_hit_record hit = { .code = cookie & ~WATCH_ROLE_BITS,
					.ip = PT_REGS_IP(&ctx->regs) };
	struct thread *thread = thread__current();
	const struct py_layout *layout;
	__u64 tstate, frame;

	if (!thread)
		return 0;
	layout = &thread->image.layout;
	cost__count_watchpoint(shadow__of(thread));
	expect_call(thread, hit.code);
	hit.head = record__head(RECORD_WATCH_HIT, &thread->who);
	hit.head.detail = cookie & WATCH_ROLE_BITS;
	hit.references = references_to(thread, hit.code);
	tstate = tstate__find(thread, true);
	frame = tstate__frame(thread, tstate);
	hit.raising = tstate && peek_word(thread, tstate + layout->tstate_exception);

	if (hit.head.detail < WATCH_CODE) {
		at_instruction(thread, &hit, frame);
		if (config.values && hit.head.detail == WATCH_START)
			send_values_at_start(thread, tstate, frame, hit.code);
	} else if (layout->tstate_stack_top != ABSENT && !is_generator(thread, hit.code)) {
		hit.frame = watchpoint__unlinked_frame(thread, tstate, frame, hit.code);
		emit__event(thread, &hit.head, sizeof(hit));
	} else {
		watchpoint__send_dead(thread, &hit, frame, PT_REGS_SP(&ctx->regs));
	}
	/* The code is being freed. */
	if (hit.head.detail == WATCH_CODE && !hit.references)
		watchpoint__send(thread, &hit, 0, 0);
	return 0;
}

/* Has the frame gone back to `caller`? A generator that has ended has no frame before it. */
static __always_inline bool has_left(struct thread *thread, __u64 frame, __u64 code, __u64 caller)
{
	__u64 previous = frame__previous(thread, frame);

	return previous ? previous == caller
			: is_generator(thread, code) && !frame__is_suspended(thread, frame);
}

/* Up to 3.10 a traceback keeps a frame whole, so that its end touches nothing of its code. */
SEC("uprobe.s")
int on_raise(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	const struct watched_code *watched = watched_code__of(thread, current, false);
	struct watch_hit_record hit = { .raising = true };
	__u64 frame = PT_REGS_PARM1(regs), traceback, last;

	if (!thread)
		return 0;
	cost__count(shadow__of(thread), cookie);
	if (!watched)
		return 0;
	hit.head = record__head(RECORD_WATCH_HIT, &thread->who);
	traceback = peek_word(thread,
			      tstate__find(thread, true) + thread->image.layout.tstate_traceback);
	/* tb_frame follows the type and tb_next. */
	last = traceback ? peek_word(thread, traceback + thread->image.layout.object_type +
						     2 * sizeof(__u64))
			 : 0;
	hit.code = last && last != frame ? code_of(thread, last) : 0;
	hit.head.detail = WATCH_UNWOUND;
	if (watched_code__has(watched, hit.code) && has_left(thread, last, hit.code, frame))
		watchpoint__send(thread, &hit, last, 0);

	hit.code = code_of(thread, frame);
	hit.head.detail = WATCH_RAISE;
	if (watched_code__has(watched, hit.code))
		watchpoint__send(thread, &hit, frame, 0);
	return 0;
}
