// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/value.h"

#include "core/lookup.h"
#include "core/text.h"

#define STR_PLAIN (STR_COMPACT | STR_ASCII)

#define MAX_LISTED	  24 /* attributes, and as many slots */
#define MAX_LISTED_NAME	  48
#define MAX_LIST	  (4 * SHORT_TEXT)
#define MAX_SLOTTED_BASES 4

static __always_inline struct value_item *open_item(struct object_reader *reader, __u32 path,
						    __u32 kind)
{
	struct value_item *item = reader__item_at(reader, reader->used);

	*item = (struct value_item){ kind, path };
	return item;
}

static __always_inline int close_item(struct object_reader *reader, const struct value_item *item)
{
	reader->last = reader->used;
	reader->used += sizeof(*item) + (item->size + 7) / 8 * 8;
	return 0;
}

static __always_inline void put_type_name(struct value_item *item, const struct known_type *type)
{
	for (int i = 0; i < TYPE_NAME_WORDS; i++)
		((__u64 *)item->bytes)[i] = type->name_words[i];
	item->size = type->kind == KIND_UNNAMED ? 0 : type->name_size;
}

/* Appends a NUL and a name. A `size` of 0 is for a C string. */
__noinline int value__list_name(struct object_reader *reader, __u64 name, __u64 size)
{
	struct value_item *item;
	__u64 at;

	if (!config.objects || !reader)
		return -EINVAL;
	item = reader__item_at(reader, reader->used);
	at = item->size;
	barrier_var(at);
	if (at > MAX_LIST - MAX_LISTED_NAME || size >= MAX_LISTED_NAME)
		return -E2BIG;
	item->bytes[at] = '\0';
	item->size += MIN((__u64)bpf_probe_read_user_str(&item->bytes[at + 1], MAX_LISTED_NAME,
							 (const void *)name),
			  MAX_LISTED_NAME) %
		      MAX_LISTED_NAME;
	return 0;
}

struct listing {
	struct thread *thread;
	struct object_reader *reader;
	struct dict_entries keys;
};

static long list_key(__u32 index, struct listing *job)
{
	struct text text = {};
	__u64 key = peek_word(job->thread, job->keys.first_key + (__u64)index * job->keys.stride);

	if (!text__of(job->thread, key, &text) && text.width <= 1)
		value__list_name(job->reader, text.data, text.size);
	return 0;
}

static long list_member(__u32 index, struct listing *job)
{
	struct member_definition member;

	peek(job->thread, &member, sizeof(member), job->keys.first_key + index * sizeof(member));
	if (member.kind == MEMBER_OBJECT || member.kind == MEMBER_OBJECT_OR_NONE)
		value__list_name(job->reader, member.name, 0);
	return !member.name;
}

/* The attributes that could have been read. A page that is missing only shortens the list. */
__noinline int value__list_attributes(struct thread *thread, struct object_reader *reader)
{
	struct listing job = { thread, reader };
	__u64 type;

	if (!config.objects || !thread || !reader)
		return -EINVAL;
	lookup__own_keys(thread, reader, &job.keys);
	repeat(MIN(job.keys.count, MAX_LISTED), list_key, &job, keys);
	type = reader__type(reader)->address;
#pragma nounroll
	for (int i = 0; i < MAX_SLOTTED_BASES && type; i++) {
		job.keys.first_key = peek_word(thread, type + objects_of(thread)->type_members);
		repeat(job.keys.first_key ? MAX_LISTED : 0, list_member, &job, keys);
		type = peek_word(thread, type + thread->image.layout.type_base);
	}
	thread->fault = 0;
	return 0;
}

__noinline int value__put_kind(struct thread *thread, struct object_reader *reader, __u32 path,
			       __u32 kind)
{
	struct value_item *item;

	if (!config.objects || !thread || !reader || !reader__has_room(reader))
		return -ENOSPC;
	item = open_item(reader, path, kind);
	item->step = reader->step;
	if (kind >= ITEM_OBJECT && kind < ITEM_NO_LOCAL)
		put_type_name(item, reader__type(reader));
	if (kind == ITEM_NO_ATTRIBUTE || kind == ITEM_COMPUTED)
		value__list_attributes(thread, reader);
	return close_item(reader, item);
}

/* Most are, and then the reader has it all. */
static __always_inline bool put_short_ascii(struct thread *thread, struct object_reader *reader,
					    struct value_item *item, bool is_bytes)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 at = reader->object + layout->str_ascii_data - reader->near_from, length;

	if (is_bytes ||
	    ((__u32)reader__field(thread, reader, layout->str_state) >> layout->str_kind_shift &
	     STR_PLAIN) != STR_PLAIN)
		return false;
	length = reader__field(thread, reader, layout->str_length);
	barrier_var(at);
	if (length > SHORT_TEXT || at + length > reader->near_size || at > NEAR_SIZE)
		return false;
	for (int i = 0; i < SHORT_TEXT / 8; i++)
		((__u64 *)item->bytes)[i] = reader->near[at / 8 + i];
	*item = (struct value_item){ ITEM_TEXT, item->path, .width = 1, length, (__s64)length };
	return true;
}

/* A long text takes at most half of the room that is left. */
static __always_inline void put_text(struct thread *thread, struct object_reader *reader,
				     struct value_item *item, bool is_bytes)
{
	__u64 size, limit = (VALUES_ROOM - reader->used) / 16 * 8;
	struct text text = {};

	if (put_short_ascii(thread, reader, item, is_bytes))
		return;
	text__of_known(thread, reader->object, is_bytes, &text);
	if (item->path == ITEM_OF_ARGUMENT)
		limit = SHORT_TEXT * (__u64)(text.width ?: 1);
	size = MIN(text.size, limit);
	barrier_var(size);
	if (size <= MAX_VALUE_BYTES && !peek(thread, item->bytes, size, text.data))
		item->size = size;
	item->kind = ITEM_TEXT;
	item->width = text.width;
	item->number = (__s64)reader__field(thread, reader, objects_of(thread)->sequence_length);
}

/* False if it has too many digits. */
static __always_inline bool put_int(struct thread *thread, struct object_reader *reader,
				    struct value_item *item, const struct known_type *type)
{
	const struct py_offsets *objects = objects_of(thread);
	__u64 size;

	item->kind = type->kind == KIND_BOOL ? ITEM_BOOL : ITEM_INT;
	if (int__read(thread, reader->object, type->flags, &item->number))
		return true;
	item->kind = ITEM_BIG_INT;
	item->number =
		int__signed_size(objects, reader__field(thread, reader, objects->object_size));
	size = item->number < 0 ? -item->number : item->number;
	barrier_var(size);
	if (size > MAX_INT_DIGITS || objects->int_digit_bits != INT_DIGIT_BITS)
		return false;
	item->size = size * sizeof(__u32);
	return !peek(thread, item->bytes, size * sizeof(__u32),
		     reader->object + objects->int_digits);
}

/* A class's own name, or the last part of that of the object's type. */
static __always_inline void put_name(struct value_item *item, __u64 name)
{
	item->size = MIN((__u64)bpf_probe_read_user_str(item->bytes, 8 * TYPE_NAME_WORDS,
							(const void *)name) -
				 1,
			 8 * TYPE_NAME_WORDS) %
		     (8 * TYPE_NAME_WORDS);
}

/* False if the object has none that is stored. */
static __always_inline bool put_length(struct thread *thread, struct object_reader *reader,
				       struct value_item *item, const struct known_type *type)
{
	const struct py_offsets *objects = objects_of(thread);
	bool is_table = thread->image.layout.dict_form == DICT_TABLE;
	__u16 offset = objects->sequence_length;

	if (type->kind == KIND_SET)
		offset = objects->set_mask - sizeof(__u64);
	else if (type->flags & TYPE_IS_DICT && is_table)
		offset = thread->image.layout.dict_mask - sizeof(__u64);
	else if (type->kind != KIND_SIZED &&
		 !(type->flags &
		   (TYPE_IS_LIST | TYPE_IS_TUPLE | TYPE_IS_BYTES | TYPE_IS_STR | TYPE_IS_DICT)))
		return false;
	item->kind = ITEM_INT;
	item->number = (__s64)reader__field(thread, reader, offset);
	return true;
}

static __always_inline void put_object(struct thread *thread, struct object_reader *reader,
				       struct value_item *item, const struct known_type *type)
{
	item->number = (__s64)reader__field(thread, reader, objects_of(thread)->object_size);
	item->kind = ITEM_OBJECT;
	put_type_name(item, type);
	if (type->kind == KIND_UNNAMED) {
		item->kind = ITEM_UNNAMED;
		item->size = sizeof(type->name_address);
	} else if (type->flags & TYPE_IS_TYPE) {
		item->kind = ITEM_CLASS;
		put_name(item, reader__field(thread, reader, thread->image.layout.type_name));
	}
}

__noinline int value__put(struct thread *thread, struct object_reader *reader, __u32 path,
			  __u32 wrap)
{
	const struct known_type *type;
	struct value_item *item;

	if (!config.objects || !thread || !reader || !reader__has_room(reader))
		return -ENOSPC;
	type = reader__type(reader);
	item = open_item(reader, path, ITEM_NONE);
	if (wrap == WRAP_LEN) {
		if (!put_length(thread, reader, item, type))
			return ITEM_NO_LENGTH;
	} else if (wrap == WRAP_TYPE) {
		if (type->kind == KIND_UNNAMED)
			return ITEM_UNREADABLE;
		put_name(item, peek_word(thread, type->address + thread->image.layout.type_name) +
				       type->name_start);
		*item = (struct value_item){ ITEM_TEXT, path, .width = 1, .size = item->size,
					     .number = item->size };
	} else if (type->flags & TYPE_IS_BYTES ||
		   (type->flags & TYPE_IS_STR && thread->image.layout.str_state != ABSENT)) {
		put_text(thread, reader, item, type->flags & TYPE_IS_BYTES);
	} else if (type->kind == KIND_FLOAT) {
		item->kind = ITEM_FLOAT;
		item->number =
			(__s64)reader__field(thread, reader, objects_of(thread)->float_value);
	} else if (type->kind != KIND_NONE &&
		   !(type__is_int(thread, type->flags) && put_int(thread, reader, item, type))) {
		put_object(thread, reader, item, type);
	}
	return close_item(reader, item);
}
