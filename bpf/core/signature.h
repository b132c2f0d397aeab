/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A number that stands for the running thread's stack. It is far cheaper than sending the stack,
 * since no name is checked, and for that reason holds only for a while.
 */
#pragma once

#include "core/stack.h"
#include "identity.h"
#include "records/memory.h"

#define NR_SIGNATURES 1024

extern __u64 sent_signatures[NR_SIGNATURES]; /* of the stacks that user space has */

/* Of the innermost `depth` frames. It changes with `period`. */
__u64 signature__of(struct thread *thread, __u32 depth, __u32 period);

/* Writes an event with its signature, unless it has one, and at its first use with the stack. */
static __always_inline void signature__emit_with(struct thread *thread, enum stack_level level,
						 struct signed_record *record, __u64 size)
{
	__u64 *known;

	record->signature = record->signature
				    ?: signature__of(thread, MAX_STACK_DEPTH,
						     record->head.ts / SIGNATURE_LIFE_NS);
	known = &sent_signatures[record->signature % NR_SIGNATURES];
	if (*known == record->signature) {
		record->head.ts = bpf_ktime_get_ns(); /* after the record that brought the stack */
		emit__event(thread, &record->head, size);
		return;
	}
	stack__emit_with(thread, level, &record->head, size);
	if (!thread->lost)
		*known = record->signature;
}
