// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/bundle.h"

/* Frames whose calls are lost are emitted again, late. */
__noinline int bundle__send(struct shadow *shadow, struct bundle *bundle)
{
	__u64 count = bundle ? bundle->count : 0;

	barrier_var(count);
	if (!shadow || !bundle || !count || count > BUNDLE_RECORDS)
		return 0;
	bundle->count = 0;
	bundle->head.kind = RECORD_BUNDLE;
	if (bpf_ringbuf_output(busy_ring(), &bundle->head,
			       sizeof(bundle->head) + count * BUNDLED_SIZE, BPF_RB_NO_WAKEUP)) {
		emit__lose(&shadow->thread, count);
		shadow->call_stack.emitted = bundle->floor;
	}
	return 0;
}
