/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Calls and returns that go to the ring together, since reserving space there costs more than one.
 */
#pragma once

#include "calls/call_stack.h"
#include "core/emit.h"

#define BUNDLE_RECORDS 128

struct bundled_call {
	struct record head;
	__u32 call_stack;
	__u32 function : 28;
	__u32 flags : 4;
};

_Static_assert(sizeof(struct bundled_call) == BUNDLED_SIZE &&
		       __builtin_offsetof(struct call_record, held_ns) == BUNDLED_SIZE,
	       "it is the start of a call_record");

struct bundle {
	__u32 count;
	__u32 floor; /* the least depth that it has led to */
	struct record head;
	struct bundled_call calls[BUNDLE_RECORDS];
};

/* Whether the thread's next call or return is simply to be emitted. */
static __always_inline bool bundle__can_add(const struct shadow *shadow,
					    const struct bundle *bundle)
{
	return !config.filtered && bundle->count < BUNDLE_RECORDS && !shadow->thread.lost &&
	       shadow->call_stack.emitted == shadow->call_stack.depth;
}

/* For the frame at `depth`. */
static __always_inline void bundle__add(struct shadow *shadow, struct bundle *bundle,
					enum record_kind kind, __u32 depth, __u32 flags, __u64 now)
{
	__u64 index = bundle->count++;

	bundle->floor = index ? MIN(bundle->floor, depth) : depth;
	bundle->calls[index % BUNDLE_RECORDS] =
		(struct bundled_call){ { now, shadow->thread.who, kind, .detail = depth },
				       shadow->call_stack.id,
				       call_stack__slot(shadow, depth)->key.function,
				       flags };
	shadow->call_stack.emitted = depth + (kind == RECORD_CALL);
}

int bundle__send(struct shadow *shadow, struct bundle *bundle);
