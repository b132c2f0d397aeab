// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Exceptions: each frame that one reaches, and the freeing of its traceback, which ends its way. */
#include "calls/batch.h"
#include "calls/emit_calls.h"
#include "core/lookup.h"
#include "core/names.h"
#include "core/operand.h"
#include "core/stack.h"
#include "core/thread.h"
#include "core/tstate.h"
#include "core/value.h"
#include "identity.h"
#include "records/exception.h"
#include "sources/label.h"

/* What follows a traceback's header, in every version. */
struct entry {
	__u64 next, frame;
	__s32 offset;
};

/* Saves walking a traceback anew for each entry that it gains or loses. */
struct traceback {
	__u64 head, origin; /* of the last that was seen to grow */
	__u64 freed, next;  /* the entry that was freed last, and one that goes with it */
	__u64 last_frame;   /* that of the entry with which that freeing began */
	__s32 last_offset;
};

TASK_STATE(traceback)

static struct path_step file_name = { STEP_ATTRIBUTE, .key = { 8, 1, .bytes = "filename" } };

static __always_inline void read_entry(struct thread *thread, __u64 address, struct entry *entry)
{
	peek(thread, entry, sizeof(*entry), address + objects_of(thread)->object_size);
}

/* From 3.11 a frame object points at its frame. */
static __always_inline __u64 frame_of(struct thread *thread, __u64 object)
{
	__u16 data = objects_of(thread)->frame_object_data;

	return data == ABSENT ? object : peek_word(thread, object + data);
}

/* Before 3.12 the value may be what the exception is yet to be made of. */
__noinline int exception__read_message(struct thread *thread, struct object_reader *reader,
				       __u64 value)
{
	__u64 arguments = value, count;
	__s64 file;

	if (!thread || !reader)
		return -EINVAL;
	thread->fault = reader->used = 0;
	reader->may_sleep = true;
	if (!value || reader__visit(thread, reader, value))
		return 0;
	if (reader__type(reader)->flags & TYPE_IS_EXCEPTION)
		arguments = reader__field(thread, reader, objects_of(thread)->exception_args);
	else if (reader__type(reader)->kind == KIND_NONE)
		return 0;
	else if (!(reader__type(reader)->flags & TYPE_IS_TUPLE))
		return value__put(thread, reader, 0, WRAP_NONE);

	count = tuple__length(thread, arguments);
	if (count == 2 && arguments != value) {
		file = lookup__step(thread, reader, &file_name, 0xff);
		if (file > 0)
			value__put_at(thread, reader, file, ITEM_OF_FILE);
	}
#pragma nounroll
	for (__u32 i = 0; i < MAX_MESSAGE_PARTS && i < count; i++)
		value__put_at(thread, reader, tuple__item(thread, arguments, i), 0);
	if (count > MAX_MESSAGE_PARTS)
		value__put_kind(thread, reader, ITEM_OF_MORE, ITEM_NONE);
	return 0;
}

static __always_inline void send_message(struct thread *thread, __u64 value)
{
	struct object_reader *reader = reader__take();
	int faults = 0;

	if (!reader)
		return;
#pragma nounroll
	do
		exception__read_message(thread, reader, value);
	while (thread->fault && ++faults < MAX_READER_FAULTS && !peek__fault_in(thread));
	reader->record.head = record__head(RECORD_MESSAGE, &thread->who);
	reader__emit(thread, reader);
	reader__leave(reader);
}

static __noinline int send_type(struct thread *thread, __u64 type)
{
	const struct py_layout *layout = &thread->image.layout;
	struct text name = {};

	if (bpf_copy_from_user(&name.data, sizeof(name.data),
			       (const void *)type + layout->type_name))
		return -ENOENT;
	/* Python 2 can raise an instance of an old-style class, which is no type. */
	if (layout->str_state == ABSENT &&
	    !(peek_word(thread, object__type(thread, type) + layout->type_flags) & TYPE_IS_TYPE))
		text__of(thread, peek_word(thread, type + layout->type_name + sizeof(__u64)),
			 &name);
	return label__send_name(thread, &name);
}

struct descent {
	struct thread *thread;
	struct entry entry;
};

static long descend(__u32 index, struct descent *job)
{
	if (!job->entry.next)
		return 1;
	read_entry(job->thread, job->entry.next, &job->entry);
	return 0;
}

__noinline __u64 exception__find_origin(struct thread *thread, __u64 head)
{
	struct traceback *last = traceback__of(thread, current, true);
	struct descent job = { thread };

	if (!thread || !last)
		return 0;
	read_entry(thread, head, &job.entry);
	if (!job.entry.next || job.entry.next != last->head) {
		repeat(MAX_DEPTH, descend, &job, entry);
		last->origin = identity__mix(job.entry.frame, job.entry.offset);
	}
	last->head = head;
	return last->origin;
}

__noinline int exception__locate(struct thread *thread, struct traceback_record *record)
{
	struct frame frame = {};
	int function;

	if (!thread || !record || frame__read(thread, frame_of(thread, record->frame), &frame))
		return -EFAULT;
	function = names__learn(thread, &frame);
	if (function == -EFAULT)
		function = names__delegate(thread, &frame);
	record->place =
		(struct frame_record){ function > 0 ? function : 0, frame__offset(thread, &frame) };
	return 0;
}

/* The operand is the frame object. An exception is new while it has no traceback. */
SEC("uprobe.s")
int on_traceback_entry(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct traceback_record record = { .frame = operand__read(regs, cookie) };
	struct thread *thread = thread__at_probe(cookie);
	const struct py_layout *layout;
	__u64 tstate, type, value, head;

	if (!thread)
		return 0;
	batch__drain(thread, DRAIN_ALL);
	layout = &thread->image.layout;
	tstate = tstate__find(thread, true);
	value = type = peek_word(thread, tstate + layout->tstate_exception);
	if (!type || exception__locate(thread, &record))
		return 0;
	if (layout->tstate_traceback == ABSENT) {
		head = peek_word(thread, value + layout->exception_traceback);
		type = object__type(thread, value);
	} else {
		head = peek_word(thread, tstate + layout->tstate_traceback);
		value = peek_word(thread, tstate + objects_of(thread)->tstate_exception_value);
	}
	if (head) {
		record.origin = exception__find_origin(thread, head);
		record.head = record__head(RECORD_PASSING, &thread->who);
		emit__event(thread, &record.head, sizeof(record));
		return 0;
	}
	if (send_type(thread, type))
		return 0;
	send_message(thread, value);
	emit__pending_calls(thread);
	record.origin = identity__mix(record.frame, record.place.offset);
	record.head = record__head(RECORD_EXCEPTION, &thread->who);
	stack__emit_with(thread, STACK_IN_TASK, &record.head, sizeof(record));
	return 0;
}

struct climb {
	struct thread *thread;
	__u64 at, wanted;
};

static long climb(__u32 index, struct climb *job)
{
	if (!job->at || job->at == job->wanted)
		return 1;
	job->at = frame__previous(job->thread, job->at);
	return 0;
}

/* What has become of the last frame that the exception reached tells whether it was caught there.
 */
__noinline int exception__look_back(struct thread *thread, const struct traceback *last,
				    struct traceback_record *record)
{
	const struct py_layout *layout;
	struct climb job = { thread };
	struct frame frame = {};
	__u64 bytecode;
	int offset;

	if (!thread || !last || !record ||
	    frame__read(thread, frame_of(thread, last->last_frame), &frame))
		return -EFAULT;
	layout = &thread->image.layout;
	job.wanted = frame.address;
	job.at = tstate__frame(thread, tstate__find(thread, true));
	repeat(MAX_DEPTH, climb, &job, at);
	offset = frame__offset(thread, &frame);
	bytecode = layout->instr_form == INSTR_POINTER
			   ? frame.code + layout->code_bytecode
			   : peek_word(thread, frame.code + objects_of(thread)->code_bytes) +
				     layout->bytes_data;
	record->frame = last->last_frame;
	record->is_running = job.at;
	record->has_moved = offset != last->last_offset;
	record->opcode = peek_as(__u8, thread, bytecode + offset);
	return 0;
}

/* Each entry frees the next. The interpreter may put one of a long chain off, and come back to it.
 */
SEC("uprobe.s")
int on_traceback_freed(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	struct traceback *last = traceback__of(thread, current, true);
	__u64 address = operand__read(regs, cookie);
	struct traceback_record record = {};
	struct entry entry;

	if (!thread || !last)
		return 0;
	read_entry(thread, address, &entry);
	if (address != last->next && (address != last->freed || !last->next)) {
		last->last_frame = entry.frame;
		last->last_offset = entry.offset;
	}
	last->freed = address;
	last->next = entry.next && peek_as(__u32, thread,
					   entry.next + objects_of(thread)->object_references) <= 1
			     ? entry.next
			     : 0;
	last->head = address == last->head ? 0 : last->head;
	if (entry.next || !entry.frame || exception__look_back(thread, last, &record))
		return 0;
	record.origin = identity__mix(entry.frame, entry.offset);
	record.head = record__head(RECORD_TRACEBACK_FREED, &thread->who);
	emit__event(thread, &record.head, sizeof(record));
	return 0;
}
