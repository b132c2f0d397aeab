/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One step from an object to another, by what CPython stores and not by what its code would say. */
#pragma once

#include "core/dict.h"
#include "core/object.h"

/* A dict is searched from end to end, since the hash of a str differs in each process. */
#define MAX_SEARCHED 8192

/* The index of the step's key among those, or -ENOENT. */
int keys__find(struct thread *thread, const struct dict_entries *keys,
	       const struct path_step *step);

static __always_inline struct dict_entries keys__of_tuple(struct thread *thread, __u64 tuple)
{
	return (struct dict_entries){ tuple + thread->image.layout.tuple_items, sizeof(__u64),
				      tuple__length(thread, tuple) };
}

/* The keys of the attributes that the reader's object has itself. Returns their dict, or 0. */
__u64 lookup__own_keys(struct thread *thread, struct object_reader *reader,
		       struct dict_entries *keys);

/* Each returns the object, or an enum item_kind, negated, that says why there is none. */
__s64 lookup__attribute(struct thread *thread, struct object_reader *reader,
			const struct path_step *step, struct known_step *known);
__s64 lookup__item(struct thread *thread, struct object_reader *reader,
		   const struct path_step *step, struct known_step *known);

int lookup__learn(struct thread *thread, const struct known_type *type,
		  const struct path_step *step, struct known_step *known);

/* `id` tells the step from all others. An empty slot of C code gives 0, which stands for None. */
static __always_inline __s64 lookup__step(struct thread *thread, struct object_reader *reader,
					  const struct path_step *step, __u8 id)
{
	const struct known_type *type = reader__type(reader);
	struct known_step *known = &reader->steps[first_place(
		type->address + type->image + ((__u64)id << 48), NR_KNOWN_STEPS)];

	if (known->type != type->address || known->id != id)
		known += known[1].type == type->address && known[1].id == id ? 1
									     : reader->misses++ % 2;
	if (known->type != type->address || known->image != type->image || known->id != id ||
	    !type->version || known->version != type->version) {
		*known = (struct known_step){ type->address, type->image, type->version, id };
		if (step->kind == STEP_ATTRIBUTE)
			lookup__learn(thread, type, step, known);
		if (thread->fault)
			known->type = 0;
	}
	return step->kind <= STEP_STORED ? lookup__attribute(thread, reader, step, known)
					 : lookup__item(thread, reader, step, known);
}

/* A PyMemberDef, which the stable ABI fixes. */
struct member {
	__u64 name;
	__s32 kind;
	__u64 offset, flags, doc;
};

#define MEMBER_OBJECT_OR_NONE 6
#define MEMBER_OBJECT	      16
