// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Collections, imports and exceptions. User space pairs each begin with its end. */
#include "calls/batch.h"
#include "calls/emit_calls.h"
#include "core/operand.h"
#include "core/stack.h"
#include "core/text.h"
#include "core/thread.h"
#include "core/tstate.h"
#include "records/label.h"
#include "records/span.h"

/* A text with no size is a C string. */
static __noinline int send_label(struct thread *thread, const struct text *text)
{
	struct record head = record__head(RECORD_LABEL, &thread->who);
	__u64 size = text->size < MAX_NAME_LABEL ? text->size : MAX_NAME_LABEL;
	struct label_record *record;

	thread->fault = text->data;
	peek__fault_in(thread);
	record = bpf_ringbuf_reserve(busy_ring(), sizeof(*record) + MAX_NAME_LABEL, 0);
	if (!record) {
		emit__lose(thread, 1);
		return -ENOSPC;
	}
	head.detail = text->width ? LABEL_LATIN1 + text->width / 2 : LABEL_BYTES;
	record->head = head;
	barrier_var(size);
	if (size && size <= MAX_NAME_LABEL)
		bpf_probe_read_user(record->bytes, size, (const void *)text->data);
	else
		size = bpf_probe_read_user_str(record->bytes, MAX_NAME_LABEL,
					       (const void *)text->data) -
		       1;
	record->size = size <= MAX_NAME_LABEL ? size : 0;
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

/* The same call fetches `from` lists and takes locks, with other arguments. */
static __noinline int send_module_name(struct thread *thread, __u64 name, __u64 next_argument)
{
	struct text text = {};

	if (!next_argument)
		return -EINVAL;
	if (text__of(thread, name, &text) == -EFAULT)
		peek__fault_in(thread);
	return text__of(thread, name, &text) ?: send_label(thread, &text);
}

/* An exception is new while it has no traceback. */
static __noinline int send_exception_type(struct thread *thread)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 tstate = tstate__find(thread, true);
	__u64 type = peek_word(thread, tstate + layout->tstate_exception);
	__u64 traceback = tstate + layout->tstate_traceback;
	struct text name = {};

	if (layout->tstate_traceback == ABSENT) {
		traceback = type + layout->exception_traceback;
		type = peek_word(thread, type + layout->object_type);
	}
	if (!type || peek_word(thread, traceback) ||
	    bpf_copy_from_user(&name.data, sizeof(name.data),
			       (const void *)type + layout->type_name))
		return -ENOENT;
	/* Python 2 can raise an instance of an old-style class, which is no type. */
	if (layout->str_state == ABSENT &&
	    !(peek_word(thread,
			peek_word(thread, type + layout->object_type) + layout->type_flags) &
	      TYPE_IS_TYPE))
		text__of(thread, peek_word(thread, type + layout->type_name + sizeof(__u64)),
			 &name);
	return send_label(thread, &name);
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
		return send_label(thread, &name);
	case ROLE_IMPORT_END:
		record->head.detail = SPAN_IMPORT;
		return 0;
	case ROLE_TRACEBACK:
		record->head.kind = RECORD_EXCEPTION;
		return send_exception_type(thread);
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
