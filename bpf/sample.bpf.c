// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Sampling: a timer on each CPU, which interrupts whatever is running there. */
#include "lib/stack.h"
#include "lib/thread.h"

/* For the estimate of what sampling costs. A lost update does it no harm. */
__u64 samples_taken, sampling_ns;

SEC("perf_event")
int on_tick(struct bpf_perf_event_data *ctx)
{
	struct thread *thread = thread__current();
	struct record record;

	if (!thread || thread->held)
		return 0;
	record = record__head(RECORD_SAMPLE, &thread->who);
	cstack__send_kernel(ctx, thread, STACK_IN_INTERRUPT);
	stack__emit_with(thread, STACK_IN_INTERRUPT, &record, sizeof(record));
	samples_taken++;
	sampling_ns += bpf_ktime_get_ns() - record.ts;
	return 0;
}
