// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Collections and imports. User space pairs each begin with its end. */
#include "calls/batch.h"
#include "calls/emit_calls.h"
#include "core/operand.h"
#include "core/stack.h"
#include "core/text.h"
#include "core/thread.h"
#include "records/span.h"
#include "sources/label.h"

/* The same call fetches `from` lists and takes locks, with other arguments. */
static __noinline int send_module_name(struct thread *thread, __u64 name, __u64 next_argument)
{
	struct text text = {};

	if (!next_argument)
		return -EINVAL;
	if (text__of(thread, name, &text) == -EFAULT)
		peek__fault_in(thread);
	return text__of(thread, name, &text) ?: label__send_name(thread, &text);
}

static __always_inline int describe(struct thread *thread, const struct pt_regs *regs, __u8 role,
				    struct span_record *record)
{
	struct text name = { .data = record->value };

	switch (role) {
	case ROLE_GC_BEGIN:
	case ROLE_GC_END:
		record->head.detail = SPAN_GC;
		return 0;
	case ROLE_IMPORT_BEGIN:
		record->head.detail = SPAN_IMPORT;
		return send_module_name(thread, record->value, PT_REGS_PARM4(regs));
	case ROLE_LOAD_BEGIN:
		record->head.detail = SPAN_IMPORT;
		return label__send_name(thread, &name);
	case ROLE_IMPORT_END:
		record->head.detail = SPAN_IMPORT;
		return 0;
	default:
		record->head.detail = SPAN_COMPILE;
		return 0;
	}
}

SEC("uprobe.s")
int on_event_site(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	bool ends = cookie.role == ROLE_GC_END || cookie.role == ROLE_IMPORT_END ||
		    cookie.role == ROLE_COMPILE_END;
	struct span_record record = { .head.kind = ends ? RECORD_SPAN_END : RECORD_SPAN_BEGIN };

	if (!thread)
		return 0;
	batch__drain(thread, DRAIN_ALL);
	/* A span may begin at a function's entry and end in its caller. */
	record.stack_pointer = arch__call_stack_pointer(regs);
	record.value = (__s64)operand__read(regs, cookie);
	if (describe(thread, regs, cookie.role, &record))
		return 0;
	emit__pending_calls(thread);
	record.head.ts = bpf_ktime_get_ns();
	record.head.who = thread->who;
	if (ends || record.head.detail == SPAN_COMPILE)
		emit__event(thread, &record.head, sizeof(record));
	else
		stack__emit_with(thread, STACK_IN_TASK, &record.head, sizeof(record));
	return 0;
}
