// SPDX-License-Identifier: MIT
#include "store/schema.h"

/* clang-format off */
#define F(kind, member) { .type = FIELD_##kind, .offset = offsetof(struct event, member) }
#define ENUM(kind, member, count, unknown) \
	{ FIELD_##kind, offsetof(struct event, member), .limit = (count), .fallback = (unknown) }

#define SCHED F(U32, sched.cpu), ENUM(U32, sched.reason, NR_WAIT_REASONS, WAIT_OTHER)
#define LOSS  F(U64, loss.count), F(TEXT_OR_NULL, loss.cause)

/* Zeroes at the end of a record are left out, so what is mostly zero comes last. */
const struct field schema[NR_EVENT_KINDS][SCHEMA_MAX_FIELDS + 1] = {
	[EVENT_START]	  = { F(TEXT, start.host), F(TEXT, start.kernel), F(TEXT, start.command),
			      F(U64, start.unix_time_ns),
			      ENUM(U32, start.call_mode, CALLS_NONE + 1, CALLS_NONE),
			      F(U32, start.sample_hz), F(U32, start.extra_events) },
	[EVENT_END]	  = {},
	[EVENT_CALL]	  = { F(U32, call.stack_id), F(DEPTH, call.depth), F(FUNCTION, call.function),
			      F(U8, call.flags), F(U64, call.duration_ns) },
	[EVENT_RETURN]	  = { F(U32, call.stack_id), F(DEPTH, call.depth),
			      ENUM(U8, call.how, HOW_UNKNOWN + 1, HOW_UNKNOWN) },
	[EVENT_SCHED_OUT] = { SCHED },
	[EVENT_SCHED_IN]  = { SCHED, F(U64, sched.duration_ns), F(U64, sched.runnable_ns),
			      F(U32, sched.waker_tid) },
	[EVENT_FORK]	  = { F(U32, fork.child_pid), F(U32, fork.child_tid) },
	[EVENT_EXEC]	  = { F(WORDS, exec.argv) },
	[EVENT_EXIT]	  = { F(BOOL, exit.last_thread), F(U32, exit.status), F(U32, exit.signal) },
	[EVENT_PROCESS]	  = { F(U32, process.parent_pid), F(TEXT_OR_NULL, process.command),
			      F(TEXT_OR_NULL, process.executable), F(TEXT_OR_NULL, process.cgroup),
			      F(TEXT_OR_NULL, process.version), F(TEXT_OR_NULL, process.method),
			      F(TEXT_OR_NULL, process.reason) },
	[EVENT_NAME]	  = { ENUM(U32, name.owner, NAME_TASK + 1, NAME_TASK),
			      F(TEXT_OR_NULL, name.name) },
	[EVENT_LOST]	  = { LOSS },
	[EVENT_GAP]	  = { F(U64, gap.duration_ns), F(TEXT_OR_NULL, gap.cause) },
	[EVENT_NOTE]	  = { LOSS },
	[EVENT_SAMPLE]	  = { F(U64, sample.weight_ns), F(BOOL, sample.idle) },
	[EVENT_SYSCALL]	  = { F(TEXT, syscall.name), F(U64, syscall.duration_ns),
			      F(S64, syscall.result), F(TEXT_OR_NULL, syscall.path) },
	[EVENT_GIL_WAIT]  = { F(U64, gil.duration_ns), F(U32, gil.holder_tid),
			      F(STACK, gil.holder_stack) },
	[EVENT_GC]	  = { F(U64, gc.duration_ns), F(S64, gc.generation), F(S64, gc.collected) },
	[EVENT_IMPORT]	  = { F(TEXT, import.module), F(DEPTH, import.depth),
			      F(U64, import.duration_ns), F(U64, import.compile_ns),
			      F(BOOL, import.failed) },
	[EVENT_EXCEPTION] = { F(TEXT, exception.type) },
	[EVENT_CRASH]	  = { F(U32, crash.signal), F(U64, crash.address),
			      F(BOOL, crash.out_of_memory) },
	[EVENT_STALL]	  = { F(U64, stall.duration_ns), F(TEXT, stall.task) },
};
/* clang-format on */
