// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/bundle.h"

/* Frames whose calls are lost are emitted again, late. */
__noinline int bundle__send(struct shadow *shadow, struct bundle *bundle)
{
	__u64 count = bundle ? bundle->count : 0,
	      size = sizeof(bundle->head) + count * BUNDLED_SIZE;

	barrier_var(size);
	if (!config.batches || !shadow || !bundle || !count ||
	    size > sizeof(bundle->head) + sizeof(bundle->calls))
		return 0;
	bundle->count = 0;
	bundle->head.kind = RECORD_BUNDLE;
	if (bpf_ringbuf_output(busy_ring(), &bundle->head, size, BPF_RB_NO_WAKEUP)) {
		emit__lose(&shadow->thread, count);
		shadow->call_stack.emitted = bundle->floor;
	}
	return 0;
}
