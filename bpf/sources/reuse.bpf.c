// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Who writes to a watched word of the heap. user/sources/memory/spots.h says what that tells. */
#include "core/gc.h"
#include "core/signature.h"
#include "core/thread.h"

SEC("perf_event")
int on_spot_written(struct bpf_perf_event_data *ctx)
{
	struct thread *thread = thread__current();
	struct spot_record record = { .address = ctx->addr };

	if (!thread)
		return 0;
	record.where.head = record__head(RECORD_SPOT, &thread->who);
	record.value = peek_word(thread, record.address);
	if (gc__holds_up(thread, tstate__find(thread, false), OFF_OTHER)) {
		record.where.head.detail = SPOT_COLLECTED;
		emit__event(thread, &record.where.head, sizeof(record));
	} else {
		signature__emit_with(thread, STACK_IN_INTERRUPT, &record.where, sizeof(record));
	}
	return 0;
}
