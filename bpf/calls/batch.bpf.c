// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/batch.h"

#include "calls/bundle.h"
#include "calls/overhead.h"
#include "calls/shadow.h"
#include "calls/shadow_steps.h"
#include "calls/tally.h"
#include "core/names.h"
#include "core/process.h"

#define PIECE_ENTRIES 128
#define QUICK_ENTRIES 16
#define QUICK_PASSES  4 /* each is work for the verifier */
#define NR_CALLS      8192
#define NR_GRAVES     256

/* So many a map's allocator has at hand on each CPU, at the least. */
#define SPARE_ENTRIES 3

_Static_assert(sizeof(struct batch_entry) == ENTRY_SIZE, "as the stubs write it");

/* What the maps said when a thread last called this code from this node. */
struct known_call {
	__u64 code;
	__u32 context; /* the parent's node; or where there is no tree, the image */
	__u32 as_of;   /* `epoch` plus `codes_freed` */
	__u32 node, function;
	__s32 first_offset;
	bool generator;
	__u8 verdict;
};

/* A CPU has a few, since a program that may sleep can be preempted at its work. */
struct desk {
	struct known_call calls[NR_CALLS];
	__u32 taken;
	__u32 end, piece_end; /* as counts of the slot */
	__u32 as_of;
	__u32 tree_entries; /* at the start */
	bool sparing;
	struct cycle_scale scale;
	__u64 now;
	struct batch_entry entries[PIECE_ENTRIES];
	struct bundle bundle;
	struct tallies tallies;
	struct recent_pause pauses[NR_RECENT_PAUSES];
	bool has_pauses;
} __attribute__((aligned(64)));

/* User space sets the size. */
ARRAY_MAP(desks, BPF_MAP_TYPE_ARRAY, struct desk, 1);

/* User space writes the one that is not in use. */
volatile struct cycle_scale cycle_scales[2];
volatile __u32 cycle_scale_in_use;

static struct grave {
	struct code_key key;
	__u64 ns;
	struct code code;
} graves[NR_GRAVES];

static __always_inline struct grave *grave_of(__u64 code)
{
	return &graves[(code * 0x9e3779b97f4a7c15 >> 32) % NR_GRAVES];
}

__noinline int batch__bury(struct thread *thread, __u64 address)
{
	const struct code *code = thread ? names__lookup(thread, address) : NULL;

	if (code)
		*grave_of(address) =
			(struct grave){ { address, thread->who.image }, bpf_ktime_get_ns(), *code };
	return 0;
}

/* What is learnt from a grave, or of no name, holds for this call alone. */
__noinline int batch__look_up(struct shadow *shadow, struct desk *desk, struct known_call *call)
{
	static const struct code nameless = { .verdict = IN_DOUBT };
	const struct grave *grave;
	const struct code *code;

	if (!shadow || !desk || !call)
		return -EINVAL;
	grave = grave_of(call->code);
	code = names__lookup(&shadow->thread, call->code);
	call->as_of = desk->as_of;
	if (grave->key.address == call->code && grave->key.image == shadow->thread.who.image &&
	    grave->ns > shadow->now) {
		code = &grave->code;
		call->as_of--;
	} else if (!code) {
		code = &nameless;
		call->as_of--;
		shadow->batch.missed_a_name = true;
		count(COUNT_UNNAMED);
	}
	call->node = 0;
	call->function = code->function;
	call->first_offset = code->first_offset;
	call->generator = code->generator;
	call->verdict = code->verdict;
	return 0;
}

static __always_inline __u32 context_of(struct shadow *shadow)
{
	return config.aggregate ? call_stack__slot(shadow, shadow->call_stack.depth - 1)->node
				: shadow->thread.who.image;
}

/* The first of two places, which share a line of the processor's cache. */
static __always_inline struct known_call *call_slots(struct desk *desk, __u64 code, __u32 context)
{
	return &desk->calls[((code + context) * 0x9e3779b97f4a7c15 >> 32) % NR_CALLS & ~1];
}

static __always_inline bool is_known(const struct desk *desk, const struct known_call *call,
				     __u64 code, __u32 context)
{
	return call->code == code && call->context == context && call->as_of == desk->as_of;
}

static __always_inline int flags_of(const struct shadow *shadow, const struct known_call *call,
				    const struct batch_entry *entry)
{
	__u32 bytecode = (entry->code & ~CODE_TAG_BITS) + shadow->thread.image.layout.code_bytecode;

	return call->generator
		       ? shadow__generator_flags(shadow, (int)(entry->instruction - bytecode),
						 call->first_offset)
		       : 0;
}

static __always_inline void pass_generator(struct shadow *shadow, struct desk *desk, __u64 frame,
					   int how)
{
	struct recent_pause *pause = paused__recent(desk->pauses, frame);

	if (pause->frame)
		paused__settle(shadow, pause);
	if (paused__pass(shadow, frame, how) > 0 && how == END_YIELD) {
		*pause = (struct recent_pause){ frame, shadow->now };
		desk->has_pauses = true;
	}
}

static __always_inline void enter(struct shadow *shadow, struct desk *desk,
				  const struct batch_entry *entry)
{
	__u32 depth = shadow->call_stack.depth, context = context_of(shadow);
	struct shadow_frame *top = shadow__make_room(shadow);
	__u64 code = entry->code & ~CODE_TAG_BITS;
	struct known_call *call;
	int flags;

	if (!top)
		return;
	call = call_slots(desk, code, context);
	if (is_known(desk, call + 1, code, context))
		call++;
	else if (!is_known(desk, call, code, context))
		call[1] = call[0];
	if (!depth || !is_known(desk, call, code, context)) {
		call->code = code;
		call->context = context;
		batch__look_up(shadow, desk, call);
	}
	flags = flags_of(shadow, call, entry);
	if (flags < 0 || focus__passes_by(shadow, call->verdict)) {
		if (config.focus && call->generator && !flags)
			pass_generator(shadow, desk, entry->frame, PAUSED_BEGINS);
		if (flags < 0)
			call->code = 0; /* it has no node yet */
		return;
	}
	top->address = entry->frame;
	top->stack_pointer = 0;
	top->key.function = call->function;
	top->flags = flags;
	top->generator = call->generator;
	focus__enter(shadow, code, call->verdict);
	shadow__begin(shadow, top, call->verdict, call->node);
	call->node = top->node;
	if (!depth || top->node == NO_NODE)
		call->code = 0;
	if (!depth)
		shadow->call_stack.root = entry->frame;
}

/* Whether the frame's stretch was short and on the CPU, and so only adds to its node's sums. */
static __always_inline bool can_tally(const struct shadow *shadow, const struct shadow_frame *top,
				      __u64 now)
{
	return config.aggregate && !config.min_duration_ns &&
	       now - top->start_ns - 1 < MAX_TALLY_NS &&
	       top->off_cpu_ns == shadow->thread.off_cpu_ns;
}

static __always_inline int end_of(const struct batch_entry *entry)
{
	return entry->role == STUB_YIELD ? END_YIELD : END_RETURN;
}

/* Returns false if the frame was never entered. Leaves the pop itself to the caller. */
static __always_inline bool prepare_leave(struct shadow *shadow, struct desk *desk,
					  const struct batch_entry *entry)
{
	const struct shadow_frame *top = call_stack__slot(shadow, shadow->call_stack.depth - 1);
	struct recent_pause *pause = paused__recent(desk->pauses, entry->frame);

	if (!shadow->call_stack.depth || top->address != entry->frame) {
		if (focus__is_outside(shadow))
			pass_generator(shadow, desk, entry->frame, end_of(entry));
		return false;
	}
	if ((config.aggregate || config.focus) && top->generator && pause->frame)
		paused__settle(shadow, pause);
	return true;
}

/* For the frame that was just popped. Unless its call's start is known, no pause of it counts. */
static __always_inline void note_pause(struct shadow *shadow, struct desk *desk)
{
	const struct shadow_frame *frame = call_stack__slot(shadow, shadow->call_stack.depth);

	if (!frame->flags || shadow->times.suspended_ns) {
		*paused__recent(desk->pauses, frame->address) =
			(struct recent_pause){ frame->address, shadow->now };
		desk->has_pauses = true;
	}
}

/* What enter() comes to for nearly every call. Returns false for any other. */
static __always_inline bool enter_quickly(struct shadow *shadow, struct desk *desk,
					  const struct batch_entry *entry, __u64 now)
{
	__u32 depth = shadow->call_stack.depth, parent = context_of(shadow);
	__u64 code = entry->code & ~CODE_TAG_BITS;
	const struct known_call *call = call_slots(desk, code, parent);
	int flags;

	call += call->code != code || call->context != parent;
	if (depth - 1 >= MAX_DEPTH - 1 || depth - shadow->call_stack.spilled >= SHADOW_WINDOW ||
	    !is_known(desk, call, code, parent))
		return false;
	flags = flags_of(shadow, call, entry);
	if (flags < 0)
		return false;
	*call_stack__slot(shadow, depth) = (struct shadow_frame){
		.address = entry->frame,
		.start_ns = now,
		.off_cpu_ns = shadow->thread.off_cpu_ns,
		.key = { shadow->thread.who.image, parent, call->function },
		.node = call->node,
		.flags = flags,
		.generator = call->generator,
	};
	shadow->call_stack.depth = depth + 1;
	if (!config.aggregate)
		bundle__add(shadow, &desk->bundle, RECORD_CALL, depth, flags, now);
	return true;
}

static __always_inline bool yield_quickly(struct desk *desk, const struct shadow_frame *top,
					  __u64 now)
{
	struct recent_pause *pause = paused__recent(desk->pauses, top->address);
	struct tally *tally;

	if (top->flags != FRAME_RESUMED || pause->frame != top->address ||
	    top->start_ns - pause->ns > MAX_TALLY_NS)
		return false;
	tally = tallies__add(&desk->tallies, top, TALLY_STRETCHES, now - top->start_ns);
	if (!tally)
		return false;
	tally->suspended_ns += top->start_ns - pause->ns;
	pause->ns = now;
	pause->changed = true;
	return true;
}

static __always_inline bool sum_quickly(struct shadow *shadow, struct desk *desk,
					const struct shadow_frame *top, bool yields, __u64 now)
{
	__u16 ns = now - top->start_ns;

	if (!can_tally(shadow, top, now))
		return false;
	if (yields)
		return yield_quickly(desk, top, now);
	return !(top->flags | top->generator) &&
	       tallies__add(&desk->tallies, top, tally__bucket(ns), ns);
}

static __always_inline bool leave_quickly(struct shadow *shadow, struct desk *desk,
					  const struct batch_entry *entry, __u64 now)
{
	__u32 depth = shadow->call_stack.depth;
	const struct shadow_frame *top = call_stack__slot(shadow, depth - 1);

	if (depth - shadow->call_stack.spilled <= 2 || top->address != entry->frame ||
	    focus__is_at(shadow, depth - 1))
		return false;
	if (config.aggregate ? !sum_quickly(shadow, desk, top, entry->role == STUB_YIELD, now)
			     : top->generator)
		return false;
	if (!config.aggregate)
		bundle__add(shadow, &desk->bundle, RECORD_RETURN, depth - 1, END_RETURN, now);
	shadow->call_stack.depth = depth - 1;
	return true;
}

/* Time goes on with each entry, whatever the error of the scale, and none is from the future. */
static __always_inline __u64 time_of(const struct desk *desk, const struct batch_entry *entry,
				     __u64 last)
{
	__u64 ns = desk->scale.ns +
		   ((__s64)((entry->cycles - desk->scale.cycles) * desk->scale.ns_a_cycle) >>
		    CYCLE_SCALE_BITS);

	ns = MIN(ns, desk->now);
	return ns > last ? ns : last + 1;
}

static __always_inline const struct batch_entry *next_entry(const struct shadow *shadow,
							    const struct desk *desk)
{
	return &desk->entries[shadow->batch.count % PIECE_ENTRIES];
}

/*
 * Takes several entries, since with the processor's mitigations a call costs as much as one.
 * Returns whether the next is of another kind.
 */
__noinline int batch__take_quickly(struct shadow *shadow, struct desk *desk)
{
	if (!shadow || !desk || !config.batches)
		return true;
#pragma nounroll
	for (int i = 0; i < QUICK_ENTRIES && shadow->batch.count != desk->piece_end; i++) {
		const struct batch_entry *entry = next_entry(shadow, desk);
		__u64 now = time_of(desk, entry, shadow->now);

		if (!config.aggregate && !bundle__can_add(shadow, &desk->bundle))
			return true;
		if (entry->role == STUB_ENTER ? !enter_quickly(shadow, desk, entry, now)
					      : !leave_quickly(shadow, desk, entry, now))
			return true;
		shadow->now = now;
		shadow->batch.count++;
	}
	return false;
}

/* Whether the entry only resumes a generator that is passed by, or ends a stretch of one. */
static __always_inline bool pass_quickly(struct shadow *shadow, struct desk *desk,
					 const struct batch_entry *entry, __u64 now)
{
	struct recent_pause *pause = paused__recent(desk->pauses, entry->frame);
	__u64 code = entry->code & ~CODE_TAG_BITS;
	__u32 context = context_of(shadow);
	const struct known_call *call = call_slots(desk, code, context);

	if (entry->role == STUB_ENTER) {
		call += call->code != code || call->context != context;
		return is_known(desk, call, code, context) && !focus__matches(call->verdict) &&
		       flags_of(shadow, call, entry) == FRAME_RESUMED;
	}
	if (entry->role != STUB_YIELD || pause->frame != entry->frame ||
	    entry->frame == call_stack__top(shadow, 0))
		return false;
	pause->ns = now;
	pause->changed = true;
	return true;
}

/* The same as batch__take_quickly(), outside the functions of -F. */
__noinline int batch__pass_quickly(struct shadow *shadow, struct desk *desk)
{
	if (!shadow || !desk || !focus__is_outside(shadow) || shadow->call_stack.depth != 1)
		return true;
#pragma nounroll
	for (int i = 0; i < QUICK_PASSES && shadow->batch.count != desk->piece_end; i++) {
		const struct batch_entry *entry = next_entry(shadow, desk);
		__u64 now = time_of(desk, entry, shadow->now);

		if (!pass_quickly(shadow, desk, entry, now))
			return true;
		shadow->now = now;
		shadow->batch.count++;
	}
	return false;
}

/* Returns how the top frame ends, if it is to be popped; else -1. */
__noinline int batch__take_entry(struct shadow *shadow, struct desk *desk)
{
	const struct batch_entry *entry;

	if (!shadow || !desk || !config.batches)
		return -1;
	if (focus__must_shed(shadow))
		return END_UNKNOWN;
	entry = next_entry(shadow, desk);
	shadow->batch.count++;
	shadow->now = time_of(desk, entry, shadow->now);
	if (entry->role == STUB_ENTER)
		enter(shadow, desk, entry);
	else if (prepare_leave(shadow, desk, entry))
		return end_of(entry);
	return -1;
}

/* Copies the entries from the cursor on, as many as lie in one piece. */
__noinline int batch__read_piece(struct shadow *shadow, struct desk *desk)
{
	__u64 first, count;

	if (!shadow || !desk)
		return -EINVAL;
	first = shadow->batch.count % PIECE_ENTRIES;
	count = MIN(desk->end - shadow->batch.count, PIECE_ENTRIES - first);
	barrier_var(count);
	if (count > PIECE_ENTRIES ||
	    peek(&shadow->thread, &desk->entries[first], count * ENTRY_SIZE,
		 shadow->batch.slot + SLOT_ENTRIES +
			 (__u64)(shadow->batch.count % BATCH_ENTRIES) * ENTRY_SIZE))
		return -EFAULT;
	desk->piece_end = shadow->batch.count + count;
	return 0;
}

struct taking {
	struct shadow *shadow;
	struct desk *desk;
	__u32 unused;
};

/* Each step is a call of its own from here, to stay within the 512 bytes of stack. */
static long take_next(__u32 index, struct taking *job)
{
	struct shadow *shadow = job->shadow;
	struct desk *desk = job->desk;
	int how;

	if (shadow->batch.count == desk->piece_end &&
	    (desk->piece_end == desk->end || batch__read_piece(shadow, desk)))
		return 1;
	if (config.focus && !shadow->call_stack.focus_bucket ? !batch__pass_quickly(shadow, desk)
							     : !batch__take_quickly(shadow, desk))
		return 0;
	if (!config.aggregate)
		bundle__send(shadow, &desk->bundle);
	if (config.aggregate && desk->sparing && tree_entries - desk->tree_entries >= SPARE_ENTRIES)
		return 1;
	how = batch__take_entry(shadow, desk);
	if (how >= 0)
		shadow__pop(shadow, how);
	if (config.aggregate && how == END_YIELD)
		note_pause(shadow, desk);
	return 0;
}

static long settle_pause(__u32 index, struct taking *job)
{
	struct recent_pause *pause = &job->desk->pauses[index % NR_RECENT_PAUSES];

	if (pause->changed)
		paused__settle(job->shadow, pause);
	pause->frame = 0;
	return 0;
}

static __always_inline struct desk *take_desk(__u32 index)
{
	struct desk *desk = bpf_map_lookup_elem(&desks, &index);

	return desk && !__sync_lock_test_and_set(&desk->taken, 1) ? desk : NULL;
}

static __always_inline void leave_desk(struct desk *desk)
{
	barrier();
	*(volatile __u32 *)&desk->taken = 0;
}

__noinline int batch__clear_desk(__u32 index, bool wholly)
{
	struct desk *desk = bpf_map_lookup_elem(&desks, &index);

	if (!desk)
		return -ENOENT;
	if (wholly && !take_desk(index))
		return -EAGAIN;
	if (wholly) {
		tallies__close(&desk->tallies);
		leave_desk(desk);
	}
	return tallies__collect(&desk->tallies);
}

static __always_inline void take_all(struct shadow *shadow, struct desk *desk)
{
	struct batch_cursor *cursor = &shadow->batch;
	struct taking job = { shadow, desk };

	/* An exception may have led into another greenlet since. */
	if (shadow->call_stack.root != cursor->root)
		call_stack__switch(shadow, cursor->root);
	desk->scale = *(struct cycle_scale *)&cycle_scales[cycle_scale_in_use % 2];
	desk->as_of = shadow->thread.epoch + codes_freed;
	desk->tree_entries = tree_entries;
	desk->piece_end = cursor->count;
	desk->now = bpf_ktime_get_ns();
	shadow->cost.batched += desk->end - cursor->count;
	shadow->now = cursor->ns;
	cursor->taking = true;
	repeat(BATCH_ENTRIES + MAX_DEPTH, take_next, &job, unused);
	if (!config.aggregate)
		bundle__send(shadow, &desk->bundle);
	if ((config.aggregate || config.focus) && desk->has_pauses)
		repeat(NR_RECENT_PAUSES, settle_pause, &job, unused);
	cursor->taking = desk->has_pauses = false;
	cursor->ns = cursor->count == desk->end ? desk->now : shadow->now;
	cursor->root = shadow->call_stack.root;
	shadow->now = shadow->last_left = 0;
}

__noinline int batch__take(struct shadow *shadow, enum drain drain)
{
	struct desk *desk = NULL;
	bool is_done;

	if (!shadow || !config.batches || shadow->batch.gaps != shadow->thread.image.gaps ||
	    shadow__is_stale(shadow))
		return 0;
	for (__u32 i = 0; !desk && i < DESKS_A_CPU; i++)
		desk = take_desk(bpf_get_smp_processor_id() * DESKS_A_CPU + i);
	if (!desk)
		return -EAGAIN;
	desk->sparing = drain == DRAIN_SPARINGLY;
	is_done = !peek(&shadow->thread, &desk->end, sizeof(desk->end),
			shadow->batch.slot + SLOT_COUNT);
	if (is_done && desk->end - shadow->batch.count - 1 < BATCH_ENTRIES)
		take_all(shadow, desk);
	is_done &= desk->end == shadow->batch.count;
	leave_desk(desk);
	if (config.estimates && shadow->batch.ticks_ns)
		overhead__end_batch(shadow);
	return is_done ? 0 : -EAGAIN;
}

/* Without a slot, nothing more is taken until the stubs have been made to start anew. */
__noinline int batch__give_up(struct shadow *shadow, int err)
{
	struct notification notification = { .kind = NOTIFICATION_PATCH_FORGET };

	if (!shadow)
		return 0;
	if (err) {
		count(COUNT_BATCH_LOST);
		shadow->batch.slot = 0;
		shadow->call_stack.gaps--;
	}
	shadow->batch.missed_a_name = false;
	notification.who = shadow->thread.who;
	notification__send(&notification);
	return 0;
}

__noinline int batch__restart(struct shadow *shadow, __u64 slot)
{
	struct batch_cursor *cursor;

	if (!shadow || !config.batches)
		return 0;
	cursor = &shadow->batch;
	cursor->slot = 0;
	if (slot && !bpf_copy_from_user(&cursor->count, sizeof(cursor->count),
					(const void *)slot + SLOT_COUNT))
		cursor->slot = slot;
	cursor->root = shadow->call_stack.root;
	cursor->gaps = shadow->thread.image.gaps;
	cursor->ns = bpf_ktime_get_ns();
	return 0;
}
