// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* A timer on each CPU, which interrupts whatever is running there. */
#include "calls/batch.h"
#include "calls/overhead.h"
#include "calls/resume.h"
#include "calls/shadow.h"
#include "core/gc.h"
#include "core/stack.h"
#include "core/thread.h"
#include "sources/stall.h"
#include "sources/watch.h"

volatile __u64 tick_ns, fallback_tick_ns;

/* For the estimate of what sampling costs. A lost update does it no harm. */
__u64 samples_taken, sampling_ns;

static __noinline bool is_collecting(struct thread *thread)
{
	return gc__holds_up(thread, tstate__find(thread, false), OFF_OTHER);
}

static __always_inline void sample(void *ctx, struct thread *thread, __u64 weight_ns)
{
	struct sample_record record = { record__head(RECORD_SAMPLE, &thread->who), weight_ns };

	record.head.detail = is_collecting(thread);
	native_stack__send_kernel(ctx, thread, STACK_IN_INTERRUPT);
	stack__emit_with(thread, STACK_IN_INTERRUPT, &record.head, sizeof(record));
	samples_taken++;
	sampling_ns += bpf_ktime_get_ns() - record.head.ts;
}

SEC("perf_event")
int on_tick(struct bpf_perf_event_data *ctx)
{
	struct thread *thread = thread__current();

	resume__if_missed(thread);
	/* Evidence is for the call on top, which is not known until all have been taken in. */
	if (!batch__drain(thread, DRAIN_SPARINGLY) && thread && config.estimates)
		overhead__tick(shadow__of(thread), tick_ns, arch__in_kernel(&ctx->regs));
	if (!thread || thread->held)
		return 0;
	if (config.samples)
		sample(ctx, thread, tick_ns);
	if (config.stalls)
		turn__sample(thread, AT_TICK, STACK_IN_INTERRUPT);
	if (config.watch)
		watch__sample(thread, AT_TICK, STACK_IN_INTERRUPT);
	return 0;
}

/* Loaded, with timers of its own, once a capture of exact calls has a process to sample. */
SEC("perf_event")
int on_fallback_tick(struct bpf_perf_event_data *ctx)
{
	struct thread *thread = thread__current();

	if (!thread || !thread->image.sampled || thread->held || thread->busy)
		return 0;
	/* No probe will end the calls that are still open, though an exit does. */
	if (shadow__of(thread)->call_stack.depth && !(current->flags & PF_EXITING))
		shadow__abandon(shadow__of(thread));
	sample(ctx, thread, fallback_tick_ns);
	return 0;
}
