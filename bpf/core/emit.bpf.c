// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/emit.h"

__noinline int emit__losses(struct thread *thread, __u64 ts)
{
	struct lost_record *record;

	if (!thread)
		return -EINVAL;
	record = bpf_ringbuf_reserve(busy_ring(), sizeof(*record), 0);
	if (!record)
		return -ENOSPC;
	record->head = (struct record){ .ts = ts, .who = thread->who, .kind = RECORD_LOST };
	record->count = __sync_lock_test_and_set(&thread->lost, 0);
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}
