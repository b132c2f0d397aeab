// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Sampling: a timer on each CPU, which interrupts whatever is running there. */
#include "lib/stack.h"
#include "lib/thread.h"

SEC("perf_event")
int on_tick(struct bpf_perf_event_data *ctx)
{
	struct thread *thread = thread__current();
	struct record record;

	if (!thread)
		return 0;
	record = record__head(RECORD_SAMPLE, &thread->who);
	stack__emit_with(thread, STACK_IN_INTERRUPT, &record, sizeof(record));
	return 0;
}
