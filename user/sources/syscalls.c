// SPDX-License-Identifier: MIT
/* System calls, each with its file or peer. */
#include "arch/arch.h"
#include "decode/labels.h"
#include "decode/stacks.h"
#include "records/syscall.h"
#include "sources/source.h"

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	const struct syscall_record *sent = (const void *)record;
	cleanup(free) char *label = labels__take(self->stream, record->who.tid);
	struct event event = event_for(EVENT_SYSCALL, record);
	char unnamed[32];

	event.stack = stacks__take(self->stream, record);
	event.syscall = (struct syscall_event){
		.name = arch__syscall_name(sent->number),
		.path = record->detail ? label : NULL,
		.result = sent->result,
		.duration_ns = sent->duration_ns,
	};
	if (!event.syscall.name) {
		snprintf(unnamed, sizeof(unnamed), "syscall_%u", sent->number);
		event.syscall.name = unnamed;
	}
	return stream__push(self->stream, &event);
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (!(opts->extra_events & EXTRA_SYSCALL))
		return false;
	programs->config.syscalls = true;
	programs__expect(programs, TRAFFIC_BRISK);
	programs__pick(programs, on_syscall);
	programs__pick(programs, on_syscall_return);
	return true;
}

const struct source syscalls_source = {
	.choose = choose,
	.decode = { [RECORD_SYSCALL] = decode },
};
