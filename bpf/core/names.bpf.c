// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/names.h"

#include "core/emit.h"
#include "core/globals.h"
#include "core/namesakes.h"
#include "core/verdict.h"

#define LINE_TABLE_SAMPLE 32

/* Beside a verdict. */
#define HAS_CLASS      (1 << 8)
#define READINGS_SHIFT 16

__u32 codes_added;
volatile bool evicting_codes;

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

static __noinline int take_fingerprint(struct thread *thread, __u64 code, __u32 table_limit,
				       __u64 *hash)
{
	const struct py_layout *layout = &thread->image.layout;
	bool bytes = layout->str_state == ABSENT;
	int err;

	*hash = peek_as(__u32, thread, code + layout->code_first_line);
	err = mix(thread, code + layout->code_name, bytes, MAX_TEXT, hash)
		      ?: mix(thread, code + layout->code_file, bytes, MAX_TEXT, hash);
	if (!err && config.stacks)
		err = mix(thread, code + layout->code_line_table, true, table_limit, hash);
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
				    __u32 function, const struct naming *naming)
{
	struct function_record record = {
		.head = record__head(RECORD_FUNCTION, &thread->who),
		.code = frame->code,
		.function = function,
	};

	record.head.detail = naming ? FUNCTION_SENT : FUNCTION_DELEGATED;
	if (naming)
		record.body = naming->body;
	else
		record.self_type = namesakes__self_type(thread, frame);
	peek(thread, &record.globals, sizeof(record.globals),
	     frame->address + thread->image.layout.frame_globals);
	peek(thread, &record.flags, sizeof(record.flags),
	     frame->code + thread->image.layout.code_flags);
	peek(thread, &record.first_line, sizeof(record.first_line),
	     frame->code + thread->image.layout.code_first_line);
	return emit__quiet(&record.head, sizeof(record));
}

static __noinline int remember(struct thread *thread, const struct frame *frame, __u32 function,
			       __u64 fingerprint, __u32 traits)
{
	const struct py_layout *layout = &thread->image.layout;
	struct code_key key = { frame->code, thread->who.image };
	struct code code = { fingerprint, function, thread->image.gaps, .first_offset = -1 };
	int err; /* before Linux 6.4 a map returns 32 bits */

	code.generator = peek_as(__u32, thread, frame->code + layout->code_flags) & GENERATOR_FLAGS;
	if (layout->code_first_traceable != ABSENT)
		code.first_offset =
			2 * peek_as(int, thread, frame->code + layout->code_first_traceable);
	code.verdict = (__u8)traits;
	code.has_class = traits & HAS_CLASS;
	code.readings = traits >> READINGS_SHIFT;
	err = bpf_map_update_elem(&codes, &key, &code, BPF_ANY);
	__sync_fetch_and_add(&codes_added, 1);
	/* A stack walk can do without the entry. */
	return !err || !thread->busy ? (int)function : -ENOSPC;
}

__noinline int names__reserve(struct thread *thread, __u64 address, __u64 kind, __u32 function)
{
	static const struct code blank;
	struct code_key key = { address, kind };
	struct code *entry;
	int err = 0;

	if (!thread)
		return -EINVAL;
	key.image |= thread->who.image;
	entry = bpf_map_lookup_elem(&codes, &key);
	if (!entry) {
		err = bpf_map_update_elem(&codes, &key, &blank, BPF_NOEXIST);
		entry = bpf_map_lookup_elem(&codes, &key);
		__sync_fetch_and_add(&codes_added, 1);
	}
	/* With interrupts off the kernel has only a few entries at hand, which passes. */
	if (!entry)
		return err == -E2BIG ? -ENOSPC : 0;
	if (function)
		entry->function = function;
	return (int)entry->function;
}

static __always_inline int identify(struct thread *thread, const struct frame *frame,
				    struct naming *naming)
{
	__u64 globals = peek_word(thread, frame->address + thread->image.layout.frame_globals);
	int kind = namesakes__kind(thread, frame->code);
	int err = kind < 0 ? kind : globals__module_name(thread, globals, &naming->module);

	if (!err && kind != NAMESAKE_NONE)
		err = namesakes__body(thread, frame->code, naming);
	if (!err && kind == NAMESAKE_BY_CLASS)
		err = namesakes__class(thread, frame, naming);
	err = err ?: take_fingerprint(thread, frame->code, MAX_TEXT, &naming->hash);
	naming->hash = identity__mix(naming->hash, naming->body);
	return err ?: text__hash(thread, &naming->module, MAX_TEXT, &naming->hash)
		      ?: text__hash(thread, &naming->class_name, MAX_TEXT, &naming->hash);
}

/* That of the same function at another address, or else a new one, whose name is sent. */
static __always_inline int find_number(struct thread *thread, const struct frame *frame,
				       struct naming *naming)
{
	int err, function = names__reserve(thread, naming->hash, BY_NAME, 0);

	if (function)
		return function;
	function = (int)names__new_number(thread);
	if (!function)
		return -ENOSPC;
	err = send_strings(thread, frame->code, function, &naming->module)
		      ?: text__send(&thread->who, &naming->class_name, function, TEXT_TYPE)
		      ?: send_function(thread, frame, function, naming);
	if (!err)
		names__reserve(thread, naming->hash, BY_NAME, function);
	return err ?: function;
}

static __always_inline int traits_of(struct thread *thread, __u64 code, const struct naming *naming)
{
	int traits = config.has_patterns ? verdict__of(thread, code, naming, AUTOMATON_FILTERS) : 0;
	__u8 readings;

	traits = (traits < 0 ? IN_DOUBT : traits) | (naming->class_name.size ? HAS_CLASS : 0);
	readings = config.values ? verdict__of(thread, code, naming, AUTOMATON_READINGS) : 0;
	return readings ? traits | MATCHES_VALUES | readings << READINGS_SHIFT : traits;
}

__noinline int names__learn(struct thread *thread, const struct frame *frame)
{
	struct naming naming = {};
	int err, function, traits;
	struct code *known;
	__u64 fingerprint;

	if (!thread || !frame)
		return -EINVAL;
	known = names__lookup(thread, frame->code);
	if (known && thread->image.interpreter && thread->image.generation &&
	    !thread->image.lifted && known->gaps == thread->image.gaps)
		return (int)known->function;

	err = take_fingerprint(thread, frame->code, LINE_TABLE_SAMPLE, &fingerprint);
	if (err)
		return err;
	if (known && known->fingerprint != fingerprint)
		known = NULL;
	if (!known || known->has_class)
		err = identify(thread, frame, &naming);
	/* A frame that is being made or cleared has no first argument, and so no class. */
	if (known && (err || !naming.class_name.size)) {
		known->gaps = thread->image.gaps;
		return (int)known->function;
	}
	if (err)
		return err;

	traits = traits_of(thread, frame->code, &naming);
	function = find_number(thread, frame, &naming);
	return function < 0 ? function : remember(thread, frame, function, fingerprint, traits);
}

__noinline int names__delegate(struct thread *thread, const struct frame *frame)
{
	__u32 function;

	if (!thread || !frame)
		return 0;
	function = names__new_number(thread);
	return function && !send_function(thread, frame, function, NULL) ? (int)function : 0;
}
