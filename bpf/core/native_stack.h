/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Sends what user space needs to unwind the running thread: no unwinding is done here. */
#pragma once

#include "core/emit.h"
#include "records/native_stack.h"

static __always_inline bool native_stack__is_wanted(const struct thread *thread)
{
	return config.native_stacks || thread->dying;
}

/* A crash takes the quiet ring, since the calls before it may have filled the others. */
static __always_inline void *native_stack__reserve(struct thread *thread, enum record_kind kind,
						   enum stack_level level, __u64 size)
{
	struct record head = record__head(kind, &thread->who);
	struct record *record =
		bpf_ringbuf_reserve(thread->dying ? &quiet_ring : busy_ring(), size, 0);

	head.stack = level;
	if (record)
		*record = head;
	return record;
}

/* Its registers in user mode, its stack, and where its Python frames belong in that. */
int native_stack__send(struct thread *thread, enum stack_level level);

/* The stack from that address up. */
int native_stack__send_memory(struct thread *thread, enum stack_level level, __u64 stack_pointer);

/* For the next stack of that level, where the kernel's own frames tell something. */
static __always_inline void native_stack__send_kernel(void *ctx, struct thread *thread,
						      enum stack_level level)
{
	struct kernel_stack_record *record = NULL;
	long size;

	if (native_stack__is_wanted(thread))
		record = native_stack__reserve(thread, RECORD_KERNEL_STACK, level, sizeof(*record));
	if (!record)
		return;
	size = bpf_get_stack(ctx, record->addresses, sizeof(record->addresses), 0);
	record->head.detail = size > 0 ? (__u64)size / sizeof(__u64) : 0;
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}
