// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/object.h"

#define NAME_WORDS 3

struct py_offsets object_layouts[MAX_BUILDS];

static const struct {
	union {
		char name[NAME_WORDS * 8];
		__u64 words[NAME_WORDS];
	};
	__u8 kind;
} kinds[] = {
	{ { "NoneType" }, KIND_NONE },
	{ { "bool" }, KIND_BOOL },
	{ { "float" }, KIND_FLOAT },
	{ { "numpy.float64" }, KIND_FLOAT },
	{ { "cell" }, KIND_CELL },
	{ { "set" }, KIND_SET },
	{ { "frozenset" }, KIND_SET },
	{ { "bytearray" }, KIND_SIZED },
	{ { "collections.deque" }, KIND_SIZED },
};

/* A class statement gives a name no dot, so one that is called `set` is not taken for it. */
__noinline int type__classify(struct known_type *type)
{
	if (!config.objects || !type)
		return 0;
	for (__u32 i = sizeof(type->name); i && !type->name_start; i--)
		if (type->name[i - 1] == '.')
			type->name_start = i;
	if (type->flags & TYPE_IS_HEAP && !type->name_start)
		return KIND_OTHER;
	for (__u32 i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++)
		if (!((type->name_words[0] ^ kinds[i].words[0]) |
		      (type->name_words[1] ^ kinds[i].words[1]) |
		      (type->name_words[2] ^ kinds[i].words[2])))
			return kinds[i].kind;
	return KIND_OTHER;
}

/* CPython gives a type a new one whenever it changes. Before 3.10 a flag says if that is done. */
static __always_inline __u32 version_of(struct thread *thread, __u64 type)
{
	const struct py_offsets *objects = objects_of(thread);

	if (objects->flag_valid_version &&
	    !(peek_as(__u32, thread, type + thread->image.layout.type_flags) &
	      objects->flag_valid_version))
		return 0;
	return peek_as(__u32, thread, type + objects->type_version);
}

__noinline int type__learn(struct thread *thread, struct object_reader *reader, __u64 address)
{
	const struct py_offsets *objects;
	struct known_type *type;
	__u64 name;
	long size;

	if (!config.objects || !thread || !reader)
		return -EINVAL;
	objects = objects_of(thread);
	type = reader__type(reader);
	*type = (struct known_type){ .image = thread->who.image };
	type->flags = peek_as(__u32, thread, address + thread->image.layout.type_flags);
	type->version = type->flags & TYPE_IS_HEAP ? version_of(thread, address) : 1;
	type->dict_offset = peek_as(__s32, thread, address + objects->type_dict_offset);
	type->basic_size = peek_as(__u32, thread, address + objects->type_basic_size);
	if (type->flags & objects->flag_managed_dict && type->flags & TYPE_IS_HEAP)
		type->shared_keys = peek_word(thread, address + objects->type_shared_keys);
	name = peek_word(thread, address + thread->image.layout.type_name);
	size = bpf_probe_read_user_str(type->name, sizeof(type->name), (const void *)name);
	type->address = address;
	if (size > 0) {
		type->name_size = size - 1;
		type->kind = type__classify(type);
	} else {
		type->kind = KIND_UNNAMED;
		type->name_address = name;
		if (reader->may_sleep)
			thread->fault = name;
	}
	if (thread->fault || size <= 0)
		type->version = 0;
	return 0;
}

/* By way of the stack, since a hardened kernel takes a lock to check a copy into a large map. */
__noinline int reader__copy_near(struct thread *thread, struct object_reader *reader, __u64 object)
{
	__u64 from = object - MIN(object % PAGE_SIZE, NEAR_BEFORE), words[NEAR_SIZE / 8] = {};
	__u64 size = MIN(PAGE_SIZE - from % PAGE_SIZE, NEAR_SIZE);

	barrier_var(size);
	if (!config.objects || !thread || !reader || size > NEAR_SIZE ||
	    peek(thread, words, size, from))
		return -EFAULT;
	for (int i = 0; i < NEAR_SIZE / 8; i++)
		reader->near[i] = words[i];
	reader->object = object;
	reader->near_from = from;
	reader->near_size = size;
	return 0;
}

__noinline int reader__visit(struct thread *thread, struct object_reader *reader, __u64 object)
{
	struct known_type *type;
	__u64 address, place;

	if (!config.objects || !thread || !reader || reader__copy_near(thread, reader, object))
		return -EFAULT;
	address = reader__field(thread, reader, thread->image.layout.object_type);
	place = first_place(address + thread->who.image, NR_KNOWN_TYPES);
	if (reader->types[place].address != address)
		place += reader->types[place + 1].address == address ? 1 : reader->misses++ % 2;
	reader->type = place;
	type = reader__type(reader);
	if (type->address != address || type->image != thread->who.image || !type->version ||
	    (type->flags & TYPE_IS_HEAP && type->version != version_of(thread, address)))
		type__learn(thread, reader, address);
	return thread->fault ? -EFAULT : 0;
}

__noinline bool int__read(struct thread *thread, __u64 object, __u32 flags, __s64 *number)
{
	const struct py_offsets *objects;
	struct {
		__u64 size;
		__u32 digits[2];
	} head = {};
	__s64 size;

	if (!config.objects || !thread || !number)
		return false;
	objects = objects_of(thread);
	object += objects->object_size;
	if (flags & TYPE_IS_OLD_INT && thread->image.layout.str_state == ABSENT)
		return !peek(thread, number, sizeof(*number), object);
	if (objects->int_digit_bits != INT_DIGIT_BITS || peek(thread, &head, sizeof(head), object))
		return false;
	size = int__signed_size(objects, head.size);
	if (size < -2 || size > 2)
		return false;
	*number = size ? head.digits[0] : 0;
	if (size == 2 || size == -2)
		*number |= (__s64)head.digits[1] << INT_DIGIT_BITS;
	if (size < 0)
		*number = -*number;
	return true;
}
