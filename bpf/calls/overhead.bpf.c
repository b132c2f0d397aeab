// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/overhead.h"

#include "calls/emit_calls.h"
#include "calls/tree.h"
#include "records/overhead.h"
#include "records/sched.h"

/* Images that share a slot blur each other's waits, no more. */
#define NR_IMAGE_SLOTS 256

/* A shorter wait is not worth a record. */
#define MIN_WAIT_NS 10000

/* The ticks so far. */
static struct ticks all_ticks, image_ticks[NR_IMAGE_SLOTS];

static __always_inline struct ticks *ticks_of_image(const struct shadow *shadow)
{
	return &image_ticks[shadow->thread.who.image % NR_IMAGE_SLOTS];
}

static __always_inline void ticks__add(struct ticks *sum, struct ticks ticks)
{
	__sync_fetch_and_add(&sum->own_ns, ticks.own_ns);
	__sync_fetch_and_add(&sum->probe_ns, ticks.probe_ns);
}

/* Another CPU may be between the two counts of a tick. */
static __always_inline struct ticks ticks__less(struct ticks a, struct ticks b)
{
	return (struct ticks){ a.own_ns - MIN(b.own_ns, a.own_ns),
			       a.probe_ns - MIN(b.probe_ns, a.probe_ns) };
}

static __always_inline void add_to_node(const struct shadow_frame *frame, __u64 kind,
					const struct evidence *evidence)
{
	struct node_key key = frame->key;
	struct tree_node *node = bpf_map_lookup_elem(&nodes, &key);

	barrier_var(kind);
	if (!node || kind >= NR_EVIDENCE_KINDS)
		return;
	ticks__add(&node->evidence[kind].ticks, evidence->ticks);
	__sync_fetch_and_add(&node->evidence[kind].wait_ns, evidence->wait_ns);
}

/* Evidence that finds the ring full is not missed: it is one sample fewer. */
static __always_inline void add(struct shadow *shadow, __u32 kind, struct evidence evidence)
{
	const struct shadow_frame *top = call_stack__slot(shadow, shadow->call_stack.depth - 1);
	struct evidence_record record = { record__head(RECORD_EVIDENCE, &shadow->thread.who),
					  evidence };

	if (!shadow->call_stack.depth || shadow__is_stale(shadow) || shadow->thread.image.lifted)
		return;
	if (config.aggregate)
		return add_to_node(top, kind, &record.evidence);

	/* It must not move up the time of a record that the interrupted probe has yet to write. */
	if (shadow->thread.busy)
		record.head.ts = top->start_ns;
	record.head.detail = kind;
	if (!shadow->thread.lost)
		bpf_ringbuf_output(busy_ring(), &record, sizeof(record), BPF_RB_NO_WAKEUP);
}

/* Without a branch, each of which would double the verifier's work. */
static __always_inline __u32 changes_since_trap(const struct shadow *shadow,
						const struct pt_regs *regs)
{
	__u32 count = 0;

#pragma unroll
	for (__u32 i = 0; i < NR_GENERAL_REGISTERS; i++) {
		__u32 bits = shadow->trap_registers[i] ^ arch__general_register(regs, i);

		barrier_var(bits);
		count += (bits + 0xffff) >> 16;
	}
	return count;
}

/*
 * Interrupts are masked while a trap returns, so the ticks of that time come at the first
 * instruction after it, and that one is slow to fetch. Until the second has run, the registers are
 * those that the probe saw, but for one.
 */
static __always_inline bool is_in_probe(const struct shadow *shadow, bool in_kernel)
{
	const struct pt_regs *saved = arch__user_registers();

	if (shadow->thread.busy || shadow->thread.held)
		return true;
	if (config.batches && PT_REGS_IP(saved) - shadow->batch.area < PAGE_SIZE)
		return true;
	if (arch__syscall(saved) >= 0)
		return false;
	return changes_since_trap(shadow, saved) <= 1 || arch__is_stepping(saved) ||
	       (in_kernel && arch__hit_breakpoint(saved));
}

__noinline int overhead__tick(struct shadow *shadow, __u64 period_ns, bool in_kernel)
{
	struct ticks tick = {};

	if (!shadow)
		return 0;
	if (is_in_probe(shadow, in_kernel))
		tick.probe_ns = period_ns;
	else
		tick.own_ns = period_ns;
	ticks__add(&all_ticks, tick);
	ticks__add(ticks_of_image(shadow), tick);

	/* The time of taking in a batch is the call's that is on top after it. */
	if (config.batches && shadow->batch.taking) {
		shadow->batch.ticks_ns += period_ns;
		return 0;
	}

	/* Ticks must find the calls that -t holds back. In the kernel, another program may be at
	 * it. */
	if (config.min_duration_ns && !in_kernel)
		emit__pending_calls(&shadow->thread);
	add(shadow, shadow->thread.held ? EVIDENCE_HELD : EVIDENCE_RUNNING,
	    (struct evidence){ tick });
	return 0;
}

__noinline int overhead__end_batch(struct shadow *shadow)
{
	if (!shadow)
		return 0;
	add(shadow, EVIDENCE_RUNNING,
	    (struct evidence){ .ticks.probe_ns = shadow->batch.ticks_ns });
	shadow->batch.ticks_ns = 0;
	return 0;
}

__noinline int overhead__begin_wait(struct shadow *shadow)
{
	if (!shadow)
		return 0;
	shadow->all_ticks_then = all_ticks;
	shadow->image_ticks_then = *ticks_of_image(shadow);
	shadow->waker_image = 0;
	return 0;
}

__noinline int overhead__end_wait(struct shadow *shadow, __u64 ns)
{
	struct evidence evidence = { .wait_ns = ns };
	__u32 kind = EVIDENCE_BEHIND;
	__u8 reason;

	if (!shadow || (!config.aggregate && ns < MIN_WAIT_NS))
		return 0;
	reason = shadow->thread.off_cpu;
	evidence.ticks = ticks__less(*ticks_of_image(shadow), shadow->image_ticks_then);
	if (shadow->thread.held || reason == OFF_PREEMPTED) {
		kind = shadow->thread.held ? EVIDENCE_HELD : EVIDENCE_PREEMPTED;
		evidence.ticks = (struct ticks){};
	} else if (reason == OFF_GIL) {
		kind = EVIDENCE_GIL;
	} else if (shadow->waker_image != shadow->thread.who.image) {
		/* A child that exits is no longer known as it wakes its parent. */
		if (!shadow->waker_image && reason != OFF_CHILD)
			return 0;
		evidence.ticks =
			ticks__less(ticks__less(all_ticks, shadow->all_ticks_then), evidence.ticks);
	}
	if (kind != EVIDENCE_BEHIND || evidence.ticks.probe_ns || evidence.ticks.own_ns)
		add(shadow, kind, evidence);
	return 0;
}
