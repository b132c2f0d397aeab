/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Looking at Python objects without running any code. A reader stands at one
 * object, keeps what it has learnt about types, and gathers a record. It never sleeps. Whoever uses
 * it clears thread->fault first, and trusts nothing that was read if that is set afterwards.
 *
 * Linux 6.1 verifies even a function that cannot be reached, so each first looks at config.objects.
 */
#pragma once

#include "core/peek.h"
#include "offsets.h"
#include "records/values.h"
#include "value_plan.h"

#define NR_KNOWN_TYPES 64
#define NR_KNOWN_STEPS 128
#define NR_KNOWN_CODES 32

#define MAX_READER_FAULTS 4 /* for one record */

#define TYPE_NAME_WORDS 8

/* What is copied around an object at once, since a read costs the same whatever its size. */
#define NEAR_BEFORE 32
#define NEAR_SIZE   128

/* The types that no flag tells apart. */
enum type_kind {
	KIND_OTHER,
	KIND_NONE,
	KIND_BOOL,
	KIND_FLOAT,
	KIND_CELL,
	KIND_SET,
	KIND_SIZED, /* its ob_size is its length */
	KIND_UNNAMED,
};

struct known_type {
	__u64 address, shared_keys;
	__u32 image;
	__u32 version; /* 0 if what is known of it may be out of date */
	__u32 flags;
	__s32 dict_offset;
	__u32 basic_size;
	__u8 kind;
	__u8 name_size, name_start; /* the second after its module */
	union {
		__u64 name_address; /* with KIND_UNNAMED */
		__u64 name_words[TYPE_NAME_WORDS];
		char name[TYPE_NAME_WORDS * 8];
	};
};

/* Where the instances of one type have an attribute, and where the last one had it. */
struct known_step {
	__u64 type;
	__u32 image, version;
	__u8 id, place;
	__u16 index;
	__u64 where; /* an offset, an index, or an object of the class */
	__u64 keys, entry, key;
};

/* Which paths are read in a function, and which of its locals each begins at. */
struct known_code {
	__u64 address;
	__u32 image, as_of;
	__u32 at_entry, at_return;
	bool is_judged;
	__u16 locals[MAX_PATHS];
};

struct object_reader {
	struct values_record record;
	__u8 items[VALUES_ROOM]; /* the verifier is content if more follows, for the longest item */
	struct known_type types[NR_KNOWN_TYPES];
	struct known_step steps[NR_KNOWN_STEPS];
	struct known_code codes[NR_KNOWN_CODES];

	__u64 object;
	__u64 near_from, near_size;
	__u64 near[2 * NEAR_SIZE / 8]; /* the second half is for the verifier */
	__u32 taken;
	__u32 step;	/* of a path, at which it stands */
	__u32 misses;	/* which says whose place to take */
	__u32 type;	/* the object's, among `types` */
	__u32 used;	/* of `items` */
	__u32 last;	/* where the last of those begins */
	bool may_sleep; /* so its user can fault a page in, and try again */

	/* Of the call whose values are read. */
	__u64 frame, code, result;
	struct truths results;
};

/* User space sets the size. A thread's own storage has no room for one. */
ARRAY_MAP(object_readers, BPF_MAP_TYPE_ARRAY, struct object_reader, 1);

/* One of the CPU's, or NULL if each has a thread that was preempted at it. */
static __always_inline struct object_reader *reader__take(void)
{
	for (__u32 i = 0; i < READERS_A_CPU; i++) {
		__u32 index = bpf_get_smp_processor_id() * READERS_A_CPU + i;
		struct object_reader *reader = bpf_map_lookup_elem(&object_readers, &index);

		if (reader && !__sync_lock_test_and_set(&reader->taken, 1))
			return reader;
	}
	count(COUNT_READERS_BUSY);
	return NULL;
}

static __always_inline void reader__leave(struct object_reader *reader)
{
	barrier();
	if (reader)
		*(volatile __u32 *)&reader->taken = 0;
}

extern struct py_offsets object_layouts[MAX_BUILDS];

static __always_inline const struct py_offsets *objects_of(const struct thread *thread)
{
	return &object_layouts[thread->image.layout.build % MAX_BUILDS];
}

/* Each of the tables keeps a thing in one of two neighbouring places. */
static __always_inline __u64 first_place(__u64 key, __u64 places)
{
	__u64 place = key * 0x9e3779b97f4a7c15;

	place = (place ^ place >> 32) * 0x9e3779b97f4a7c15 >> 40;
	barrier_var(place);
	return place & (places - 2);
}

/* Goes to an object. */
int reader__visit(struct thread *thread, struct object_reader *reader, __u64 object);

static __always_inline struct known_type *reader__type(struct object_reader *reader)
{
	__u64 index = reader->type;

	barrier_var(index);
	return &reader->types[index % NR_KNOWN_TYPES];
}

/* As peek_word(), from the copy if that has it. */
static __always_inline __u64 reader__word(struct thread *thread, struct object_reader *reader,
					  __u64 address)
{
	__u64 offset = address - reader->near_from;

	barrier_var(offset);
	if (offset < NEAR_SIZE && offset < reader->near_size && offset % 8 == 0)
		return *(__u64 *)((char *)reader->near + offset);
	return peek_word(thread, address);
}

static __always_inline __u64 reader__field(struct thread *thread, struct object_reader *reader,
					   __u16 offset)
{
	return reader__word(thread, reader, reader->object + offset);
}

static __always_inline __u64 object__type(struct thread *thread, __u64 object)
{
	return peek_word(thread, object + thread->image.layout.object_type);
}

static __always_inline __u64 tuple__length(struct thread *thread, __u64 tuple)
{
	return tuple ? peek_word(thread, tuple + objects_of(thread)->sequence_length) : 0;
}

static __always_inline __u64 tuple__item(struct thread *thread, __u64 tuple, __u64 index)
{
	return peek_word(thread, tuple + thread->image.layout.tuple_items + index * sizeof(__u64));
}

static __always_inline bool type__is_int(const struct thread *thread, __u32 flags)
{
	return flags &
	       (TYPE_IS_LONG | (thread->image.layout.str_state == ABSENT ? TYPE_IS_OLD_INT : 0));
}

/* The number of an int's digits, negative as it is. Not for Python 2's int. */
static __always_inline __s64 int__signed_size(const struct py_offsets *objects, __u64 word)
{
	if (objects->int_tag == ABSENT)
		return (__s64)word;
	return (word & 3) == 2 ? -(__s64)(word >> 3) : (__s64)(word >> 3);
}

/* False if it takes more than two digits. */
bool int__read(struct thread *thread, __u64 object, __u32 flags, __s64 *number);
