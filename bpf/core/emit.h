/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Writing records. Nothing wakes the reader, which comes by every few milliseconds. */
#pragma once

#include "core/maps.h"

static __always_inline struct record record__head(enum record_kind kind, const struct who *who)
{
	return (struct record){ .ts = bpf_ktime_get_ns(), .who = *who, .kind = kind };
}

static __always_inline void *busy_ring(void)
{
	switch (bpf_get_smp_processor_id() % NR_BUSY_RINGS) {
	case 0:
		return &busy_ring0;
	case 1:
		return &busy_ring1;
	case 2:
		return &busy_ring2;
	case 3:
		return &busy_ring3;
	case 4:
		return &busy_ring4;
	case 5:
		return &busy_ring5;
	case 6:
		return &busy_ring6;
	default:
		return &busy_ring7;
	}
}

int emit__losses(struct thread *thread, __u64 ts);

/* Writes a record of the thread, after word of any that it lost. Fails without counting a loss. */
static __always_inline int emit__try(struct thread *thread, struct record *record, __u64 size)
{
	if (thread->lost && emit__losses(thread, record->ts))
		return -ENOSPC;
	return bpf_ringbuf_output(busy_ring(), record, size, BPF_RB_NO_WAKEUP) ? -ENOSPC : 0;
}

static __always_inline void emit__lose(struct thread *thread, __u64 events)
{
	__sync_fetch_and_add(&thread->lost, events);
	__sync_fetch_and_add(&counters[COUNT_RING_FULL], events);
}

/* Writes an event, or counts it as lost. */
static __always_inline void emit__event(struct thread *thread, struct record *record, __u64 size)
{
	if (emit__try(thread, record, size))
		emit__lose(thread, 1);
}

static __always_inline int emit__quiet(struct record *record, __u64 size)
{
	return bpf_ringbuf_output(&quiet_ring, record, size, BPF_RB_NO_WAKEUP) ? -ENOSPC : 0;
}
