// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/namesakes.h"

#include "core/dict.h"

#define MODULE_NAME 0x3e656c75646f6d3cULL /* "<module>" */
#define FROZEN_FILE 0x206e657a6f72663cULL /* "<frozen " */
#define CREATE_FN   0x6574616572635f5fULL /* "__create", within which a dataclass's are defined */

#define MAX_CLASS_NAME 64

/* Leaves the first eight bytes. */
static __always_inline int read_start(struct thread *thread, __u64 field, struct text *text,
				      __u64 *start)
{
	int err = text__of(thread, peek_word(thread, field), text);
	__u64 size = text->size;

	*start = 0;
	barrier_var(size);
	return err ?: peek(thread, start, MIN(size, sizeof(*start)), text->data);
}

__noinline int namesakes__kind(struct thread *thread, __u64 code)
{
	const struct py_layout *layout;
	struct text text = {};
	__u64 start, field;
	bool anonymous;

	if (!thread)
		return -EINVAL;
	layout = &thread->image.layout;
	field = code + layout->code_file;
	if (read_start(thread, field + FILE_TO_NAME, &text, &start))
		return -EFAULT;
	if (start == MODULE_NAME)
		return NAMESAKE_NONE;
	anonymous = (__u8)start == '<';

	if (read_start(thread, field, &text, &start))
		return -EFAULT;
	if ((__u8)start != '<' || start == FROZEN_FILE)
		return anonymous ? NAMESAKE_BY_BODY : NAMESAKE_NONE;

	if (read_start(thread, code + layout->code_name, &text, &start))
		return -EFAULT;
	/* Any other qualified name says where the function belongs. */
	if (start == CREATE_FN ||
	    peek_word(thread, code + layout->code_name) == namesakes__bare_name(thread, code))
		return NAMESAKE_BY_CLASS;
	return NAMESAKE_BY_BODY;
}

struct hashing {
	struct thread *thread;
	__u64 code, object, hash;
	struct text text;
	int err;
};

/* What stands for an object that is no string: the size of its type, and a number's value. */
static __noinline int mix_number(struct hashing *job)
{
	struct thread *thread = job->thread;
	const struct py_layout *layout = &thread->image.layout;
	__u64 type = peek_word(thread, job->object + layout->object_type);
	__u64 word = 0;
	__u32 flags;

	if (peek(thread, &flags, sizeof(flags), type + layout->type_flags) ||
	    peek(thread, &word, sizeof(word), type + layout->type_name + NAME_TO_SIZE))
		return -EFAULT;
	job->hash = identity__mix(job->hash, word);
	if (!(flags & TYPE_HAS_SIZE) && word != layout->bytes_size + sizeof(word))
		return 0;
	if (peek(thread, &word, sizeof(word), job->object + layout->bytes_size))
		return -EFAULT;
	job->hash = identity__mix(job->hash, word);
	if (!(flags & TYPE_IS_LONG) || !word)
		return 0;
	if (peek(thread, &flags, sizeof(flags), job->object + layout->bytes_size + sizeof(word)))
		return -EFAULT;
	job->hash = identity__mix(job->hash, flags);
	return 0;
}

static __noinline int mix_string(struct hashing *job)
{
	__u64 words[BODY_WORDS] = {}, size = job->text.size;
	int err;

	job->hash += size;
	barrier_var(size);
	err = peek(job->thread, words, MIN(size, sizeof(words)), job->text.data);
	for (int i = 0; i < BODY_WORDS; i++)
		job->hash = identity__mix(job->hash, words[i]);
	return err;
}

/* First the bytes, then the items of each tuple. */
static long hash_item(__u32 index, struct hashing *job)
{
	struct thread *thread = job->thread;
	const struct py_layout *layout = &thread->image.layout;
	__u64 field = job->code + layout->code_body, item = (index - 1) % BODY_ITEMS;

	if (index) {
		field = job->code + layout->code_tuples + (index - 1) / BODY_ITEMS * sizeof(__u64);
		field = peek_word(thread, field);
		job->err = peek(thread, &job->object, sizeof(__u64), field + layout->bytes_size);
		if (job->err || item >= job->object)
			return job->err != 0;
		field += layout->tuple_items + item * sizeof(__u64);
	}
	job->err = peek(thread, &job->object, sizeof(__u64), field)
			   ?: text__of(thread, job->object, &job->text);
	job->err = job->err == -EINVAL ? mix_number(job) : job->err ?: mix_string(job);
	return job->err != 0;
}

__noinline int namesakes__body(struct thread *thread, __u64 code, struct naming *naming)
{
	struct hashing job = { thread, code };

	if (!thread || !naming)
		return -EINVAL;
	repeat(1 + thread->image.layout.code_tuple_count * BODY_ITEMS, hash_item, &job, code);
	naming->body = job.hash;
	return job.err;
}

struct search {
	struct thread *thread;
	__u64 code, name, classes;
	__u64 type, attribute; /* the one being tried, and what it has under that name */
	struct dict_entries entries;
};

static long try_attribute(__u32 index, struct search *job)
{
	__u64 entry[2];

	peek(job->thread, entry, sizeof(entry),
	     job->entries.first_key + (__u64)index * job->entries.stride);
	job->attribute = entry[0] == job->name ? entry[1] : 0;
	return entry[0] == job->name;
}

/* Any object may be given: the address of the code will not turn up in another. */
static __noinline bool runs_code(struct thread *thread, __u64 function, __u64 code)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 cells = peek_word(thread, function + layout->function_closure) + layout->tuple_items;
	bool found = peek_word(thread, function + layout->function_code) == code;

	for (int i = 0; i < MAX_CELLS && !found; i++) {
		function = peek_word(thread, peek_word(thread, cells + i * sizeof(__u64)) +
						     layout->bytes_size);
		found = peek_word(thread, function + layout->function_code) == code;
	}
	return found;
}

static long try_class(__u32 index, struct search *job)
{
	struct thread *thread = job->thread;
	__u64 dict;

	job->type = peek_word(thread, job->classes + index * sizeof(__u64));
	dict = peek_word(thread, job->type + thread->image.layout.type_base + BASE_TO_DICT);
	job->attribute = 0;
	if (!dict__entries(thread, dict, &job->entries))
		repeat(job->entries.count, try_attribute, job, code);
	if (job->attribute && runs_code(thread, job->attribute, job->code))
		return 1;
	job->type = 0;
	return 0;
}

static __noinline int measure_name(struct thread *thread, __u64 type, struct text *name)
{
	__u64 string = peek_word(thread, type + thread->image.layout.type_name);
	char room[MAX_CLASS_NAME];
	long size = bpf_probe_read_user_str(room, sizeof(room), (const void *)string);

	*name = (struct text){ string, size > 0 ? size - 1 : 0, .cut = size == sizeof(room) };
	return 0;
}

__noinline int namesakes__class(struct thread *thread, const struct frame *frame,
				struct naming *naming)
{
	const __u32 prefix = sizeof(NAMEDTUPLE_MODULE) - 1;
	struct search job = { .thread = thread };
	const struct py_layout *layout;
	__u64 type, count;

	if (!thread || !frame || !naming)
		return -EINVAL;
	if (naming->module.size > prefix &&
	    peek_word(thread, naming->module.data) == NAMEDTUPLE_START) {
		naming->class_name = naming->module;
		naming->class_name.data += prefix;
		naming->class_name.size -= prefix;
		return 0;
	}

	layout = &thread->image.layout;
	type = namesakes__self_type(thread, frame);
	if (!(peek_word(thread, type + layout->type_flags) & TYPE_IS_HEAP))
		return 0;
	job.code = frame->code;
	job.name = namesakes__bare_name(thread, frame->code);
	job.classes = peek_word(thread, type + layout->type_base + BASE_TO_MRO);
	count = peek_word(thread, job.classes + layout->bytes_size);
	job.classes += layout->tuple_items;
	repeat(MIN(count, MAX_CLASSES), try_class, &job, code);
	return job.type ? measure_name(thread, job.type, &naming->class_name) : 0;
}
