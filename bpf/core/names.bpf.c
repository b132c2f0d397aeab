// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/names.h"

#include "core/emit.h"
#include "core/globals.h"
#include "core/verdict.h"

#define LINE_TABLE_SAMPLE 32

static __always_inline int text_of_field(struct thread *thread, __u64 field, struct text *text)
{
	return peek(thread, &text->data, sizeof(text->data), field)
		       ?: text__of(thread, text->data, text);
}

static __always_inline int mix(struct thread *thread, __u64 field, bool is_bytes, __u32 limit,
			       __u64 *hash)
{
	struct text text = {};

	return peek(thread, &text.data, sizeof(text.data), field)
		       ?: text__of_known(thread, text.data, is_bytes, &text)
				  ?: text__hash(thread, &text, limit, hash);
}

static __noinline int take_fingerprint(struct thread *thread, __u64 code, __u64 *hash)
{
	const struct py_layout *layout = &thread->image.layout;
	bool bytes = layout->str_state == ABSENT;
	int err;

	*hash = peek_as(__u32, thread, code + layout->code_first_line);
	err = mix(thread, code + layout->code_name, bytes, MAX_TEXT, hash)
		      ?: mix(thread, code + layout->code_file, bytes, MAX_TEXT, hash);
	if (!err && config.stacks)
		err = mix(thread, code + layout->code_line_table, true, LINE_TABLE_SAMPLE, hash);
	return err;
}

/* `text` comes as the module's name, and is used for each of the others in turn. */
static __noinline int send_strings(struct thread *thread, __u64 code, __u32 function,
				   struct text *text)
{
	const struct py_layout *layout = &thread->image.layout;
	const int last = config.stacks ? TEXT_LINE_TABLE : TEXT_FILE;

	for (int part = TEXT_MODULE; part <= last; part++) {
		__u16 field = part == TEXT_NAME	  ? layout->code_name
			      : part == TEXT_FILE ? layout->code_file
						  : layout->code_line_table;
		int err = part == TEXT_MODULE ? 0 : text_of_field(thread, code + field, text);

		if (err)
			return err;
		err = text__send(&thread->who, text, function, part);
		if (err) {
			thread->fault = text->data;
			return err;
		}
	}
	return 0;
}

static __noinline int send_function(struct thread *thread, const struct frame *frame,
				    __u32 function, bool delegated)
{
	struct function_record record = {
		.head = record__head(RECORD_FUNCTION, &thread->who),
		.code = frame->code,
		.function = function,
	};

	record.head.detail = delegated ? FUNCTION_DELEGATED : FUNCTION_SENT;
	peek(thread, &record.globals, sizeof(record.globals),
	     frame->address + thread->image.layout.frame_globals);
	peek(thread, &record.first_line, sizeof(record.first_line),
	     frame->code + thread->image.layout.code_first_line);
	return emit__quiet(&record.head, sizeof(record));
}

static __noinline int remember(struct thread *thread, const struct frame *frame, __u32 function,
			       __u64 fingerprint, __u8 verdict)
{
	const struct py_layout *layout = &thread->image.layout;
	struct code_key key = { frame->code, thread->who.image };
	struct code code = { fingerprint, function, thread->image.gaps, .first_offset = -1 };
	int err; /* before Linux 6.4 a map returns 32 bits */

	code.generator = peek_as(__u32, thread, frame->code + layout->code_flags) & GENERATOR_FLAGS;
	if (layout->code_first_traceable != ABSENT)
		code.first_offset =
			2 * peek_as(int, thread, frame->code + layout->code_first_traceable);
	code.verdict = verdict;
	err = bpf_map_update_elem(&codes, &key, &code, BPF_ANY);
	/* With interrupts off the kernel has only a few entries at hand. The name is sent. */
	return !err || (err == -ENOMEM && !thread->busy) ? (int)function : -ENOSPC;
}

__noinline int names__learn(struct thread *thread, const struct frame *frame)
{
	struct text module = {};
	struct code *known;
	__u64 fingerprint;
	__u32 function;
	int err, verdict;

	if (!thread || !frame)
		return -EINVAL;
	known = names__lookup(thread, frame->code);
	if (known && thread->image.interpreter && thread->image.generation &&
	    !thread->image.lifted && known->gaps == thread->image.gaps)
		return (int)known->function;

	err = take_fingerprint(thread, frame->code, &fingerprint);
	if (err)
		return err;
	if (known && known->fingerprint == fingerprint) {
		known->gaps = thread->image.gaps;
		return (int)known->function;
	}

	err = globals__module_name(thread, frame->address, &module);
	if (err)
		return err;
	verdict = config.has_patterns ? verdict__of(thread, frame->code, &module) : 0;
	function = names__new_number(thread);
	if (!function)
		return -ENOSPC;
	err = send_strings(thread, frame->code, function, &module)
		      ?: send_function(thread, frame, function, false);
	return err ?: remember(thread, frame, function, fingerprint, verdict);
}

__noinline int names__delegate(struct thread *thread, const struct frame *frame)
{
	__u32 function;

	if (!thread || !frame)
		return 0;
	function = names__new_number(thread);
	return function && !send_function(thread, frame, function, true) ? (int)function : 0;
}
