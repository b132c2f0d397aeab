// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/builtin.h"

#include "core/emit.h"
#include "core/names.h"
#include "core/text.h"

/* How the names of their types begin. */
#define BUILTIN_ 0x5f6e69746c697562ULL
#define METHOD_D 0x645f646f6874656dULL

#define MAX_BASES   32
#define MAX_METHODS 1024 /* of one type */

/* A PyMethodDef, which the stable ABI fixes. */
struct definition {
	__u64 name, code, flags, doc;
};

struct builtin {
	__u64 definition, type, module;
};

/* Types and their names are often in pages of a file that the process has yet to touch. */
static __always_inline __u64 fetch_word(__u64 address)
{
	__u64 word;

	bpf_copy_from_user(&word, sizeof(word), (const void *)address);
	return word;
}

struct lineage {
	const struct py_layout *layout;
	__u64 definition, type;
	__u64 owner, distance;
};

/* Tables of methods lie side by side, so the one that begins closest before it has the method. */
static long try_base(__u32 index, struct lineage *job)
{
	__u64 distance = job->definition - fetch_word(job->type + job->layout->type_methods);

	if (distance < job->distance && !(distance % sizeof(struct definition))) {
		job->distance = distance;
		job->owner = job->type;
	}
	job->type = fetch_word(job->type + job->layout->type_base);
	return !job->type;
}

/* The type that defined a bound method. For a class method it is among `self`'s own bases. */
static __noinline __u64 find_owner(const struct py_layout *layout, __u64 definition, __u64 self)
{
	__u64 type = fetch_word(self + layout->object_type);
	bool is_class = fetch_word(type + layout->type_flags) & TYPE_IS_TYPE;
	struct lineage job = { layout, definition, type, is_class ? self : type,
			       MAX_METHODS * sizeof(struct definition) };

	repeat(MAX_BASES, try_base, &job, definition);
	job.type = self;
	if (is_class)
		repeat(MAX_BASES, try_base, &job, definition);
	return job.owner;
}

static __always_inline int identify(struct thread *thread, __u64 object, struct builtin *builtin)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 type = peek_word(thread, object + layout->object_type);
	__u64 kind = fetch_word(peek_word(thread, type + layout->type_name)), self;

	if (kind == METHOD_D) {
		builtin->definition = fetch_word(object + layout->method_definition);
		builtin->type = fetch_word(object + layout->method_type);
		return 0;
	}
	if (kind != BUILTIN_)
		return -EINVAL;
	builtin->definition = fetch_word(object + layout->builtin_definition);
	builtin->module = fetch_word(object + layout->builtin_module);
	self = fetch_word(object + layout->builtin_self);
	if (self && !builtin->module)
		builtin->type = find_owner(layout, builtin->definition, self);
	return 0;
}

static __noinline void measure(__u64 string, struct text *text)
{
	char room[TEXT_PIECE * 2];
	long size;

	bpf_copy_from_user(room, 1, (const void *)string + sizeof(room));
	bpf_copy_from_user(room, 1, (const void *)string);
	size = bpf_probe_read_user_str(room, sizeof(room), (const void *)string);
	*text = (struct text){ string, size > 0 ? size - 1 : 0, .cut = size == sizeof(room) };
}

static __always_inline int send_names(struct thread *thread, const struct builtin *builtin,
				      struct text *text, __u32 function)
{
	int err = text__send(&thread->who, text, function, TEXT_NAME);

	if (!err && builtin->type) {
		measure(fetch_word(builtin->type + thread->image.layout.type_name), text);
		err = text__send(&thread->who, text, function, TEXT_TYPE);
	}
	fetch_word(builtin->module + thread->image.layout.object_type);
	if (!err && !text__of(thread, builtin->module, text)) {
		fetch_word(text->data);
		err = text__send(&thread->who, text, function, TEXT_MODULE);
	}
	return err;
}

static __noinline int remember(struct thread *thread, __u64 address, __u64 fingerprint,
			       __u32 function)
{
	struct function_record record = { record__head(RECORD_FUNCTION, &thread->who), address,
					  .function = function };
	struct code_key key = { address, thread->who.image };
	struct code code = { fingerprint, .function = function };

	record.head.detail = FUNCTION_BUILTIN;
	if (emit__quiet(&record.head, sizeof(record)))
		return -ENOSPC;
	return (int)bpf_map_update_elem(&codes, &key, &code, BPF_ANY);
}

__noinline int builtin__learn(struct thread *thread, __u64 object, __u64 code)
{
	struct builtin builtin = {};
	__u64 fingerprint, key;
	struct code *known;
	struct text name;
	__u32 function;

	if (!thread || identify(thread, object, &builtin))
		return -EINVAL;
	fingerprint = fetch_word(builtin.definition + offsetof(struct definition, code));
	if (code && code != fingerprint)
		return -EINVAL;
	measure(fetch_word(builtin.definition), &name);
	text__hash(thread, &name, MAX_TEXT, &fingerprint);

	/* Types can share a definition, as they all do that of __new__. No code object is odd. */
	key = (builtin.definition + builtin.type * 0x9e3779b97f4a7c15) | 1;
	known = names__lookup(thread, key);
	if (known && known->fingerprint == fingerprint)
		return (int)known->function;

	function = names__reserve(thread, key, 0, 0) < 0 ? 0 : names__new_number(thread);
	if (function && !send_names(thread, &builtin, &name, function) &&
	    !remember(thread, key, fingerprint, function))
		return (int)function;
	count(COUNT_UNNAMED);
	return 0;
}
