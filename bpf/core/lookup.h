/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One step from an object to another, by what CPython stores and not by what its code would say. */
#pragma once

#include "core/dict.h"
#include "core/object.h"

/* A dict is searched from end to end, since the hash of a str differs in each process. */
#define MAX_SEARCHED 8192

/* The index of the step's key among those, or -ENOENT. It looks at `guess` first. */
int keys__find(struct thread *thread, const struct dict_entries *keys, const struct path_step *step,
	       __u32 guess);

int keys__find_in_tuple(struct thread *thread, __u64 tuple, const struct path_step *step);

/* The keys of the attributes that the reader's object has itself. Returns their dict, or 0. */
__u64 lookup__own_keys(struct thread *thread, struct object_reader *reader,
		       struct dict_entries *keys);

/* Each returns the object, or an enum item_kind, negated, that says why there is none. */
__s64 lookup__attribute(struct thread *thread, struct object_reader *reader,
			const struct path_step *step, struct known_step *known);
__s64 lookup__item(struct thread *thread, struct object_reader *reader,
		   const struct path_step *step, struct known_step *known);

/* The place of a step from the reader's type; plus NR_KNOWN_STEPS if that has yet to be learnt. */
__u64 lookup__recall(struct object_reader *reader, __u32 id);

int lookup__learn(struct thread *thread, const struct known_type *type,
		  const struct path_step *step, struct known_step *known);

/* `id` tells the step from all others. An empty slot of C code gives 0, which stands for None. */
static __always_inline __s64 lookup__step(struct thread *thread, struct object_reader *reader,
					  const struct path_step *step, __u8 id)
{
	__u64 place = lookup__recall(reader, id);
	struct known_step *known = &reader->steps[place % NR_KNOWN_STEPS];

	if (place >= NR_KNOWN_STEPS && step->kind == STEP_ATTRIBUTE)
		lookup__learn(thread, reader__type(reader), step, known);
	return step->kind <= STEP_STORED ? lookup__attribute(thread, reader, step, known)
					 : lookup__item(thread, reader, step, known);
}
