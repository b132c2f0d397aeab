// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/lookup.h"

#include "core/text.h"

#define MAX_BASES	32
#define MAX_DEFINITIONS 256

#define MEMBER_DESCRIPTOR 0x645f7265626d656dULL /* "member_d" */
#define ARGS		  0x73677261		/* "args" */

/* What the class says of an attribute. */
enum place {
	PLACE_OWN,
	PLACE_OWN_OR_CLASS,
	PLACE_OWN_OR_COMPUTED, /* as a cached_property, or a method */
	PLACE_COMPUTED,
	PLACE_SLOT,
	PLACE_SLOT_OR_NONE,
};

/* Not const, since the verifier takes any argument to be written to. */
static struct path_step fields = { STEP_KEY, .key = { 7, 1, .bytes = "_fields" } };

__noinline bool key__has_bytes(struct thread *thread, __u64 address, const struct path_key *key)
{
	if (!config.objects || !thread || !key)
		return false;
	for (__u32 i = 0; i < MAX_KEY_WORDS && i * 8 < key->size; i++) {
		__u64 word = 0, size = key->size - i * 8;

		barrier_var(size);
		peek(thread, &word, MIN(size, sizeof(word)), address + i * sizeof(word));
		if (word != key->words[i])
			return false;
	}
	return true;
}

static __always_inline bool is_key(struct thread *thread, __u64 object,
				   const struct path_step *step)
{
	struct text text = {};
	__u32 flags;

	if (!object)
		return false;
	flags = peek_as(__u32, thread,
			object__type(thread, object) + thread->image.layout.type_flags);
	if (step->kind == STEP_INDEX)
		return type__is_int(thread, flags) &&
		       int__read(thread, object, flags, (__s64 *)&text.data) &&
		       (__s64)text.data == step->index;
	return flags & (thread->image.layout.str_state == ABSENT ? TYPE_IS_BYTES : TYPE_IS_STR) &&
	       !text__find(thread, object, flags & TYPE_IS_BYTES, &text) &&
	       text.size == step->key.size && (text.width ?: 1U) == step->key.width &&
	       key__has_bytes(thread, text.data, &step->key);
}

struct search {
	struct thread *thread;
	const struct path_step *step;
	const struct dict_entries *keys;
	__u32 at;
	bool found;
};

static long try_key(__u32 index, struct search *search)
{
	__u64 key = peek_word(search->thread,
			      search->keys->first_key + (__u64)search->at * search->keys->stride);

	search->found = is_key(search->thread, key, search->step);
	if (search->found || search->thread->fault)
		return 1;
	search->at = index;
	return 0;
}

__noinline int keys__find(struct thread *thread, const struct dict_entries *keys,
			  const struct path_step *step, __u32 guess)
{
	struct search search = { thread, step, keys };

	if (!config.objects || !thread || !keys || !step || !keys->count)
		return -ENOENT;
	search.at = guess < keys->count ? guess : 0;
	repeat(MIN(keys->count, MAX_SEARCHED) + 1, try_key, &search, at);
	return search.found ? (int)search.at : -ENOENT;
}

static __always_inline __u64 key_at(const struct dict_entries *keys, __u32 index)
{
	return keys->first_key + (__u64)index * keys->stride;
}

static __always_inline __u64 value_among(struct thread *thread, __u64 values, __u32 index)
{
	return values + objects_of(thread)->values_items + index * sizeof(__u64);
}

/*
 * 0 if the dict has no such key. That is mostly where it was in the last dict. Keys that instances
 * share need no second look.
 */
__noinline __s64 lookup__in_dict(struct thread *thread, __u64 dict, const struct path_step *step,
				 struct known_step *known)
{
	__u64 shared[2]; /* ma_keys and ma_values */
	struct dict_entries keys = {};
	int index;

	if (!config.objects || !thread || !dict || !step || !known)
		return 0;
	index = known->index;
	if (peek(thread, shared, sizeof(shared), dict + thread->image.layout.dict_keys) ||
	    objects_of(thread)->dict_values == ABSENT)
		shared[1] = 0;
	if (shared[1] && shared[0] == known->keys && peek_word(thread, known->entry) == known->key)
		return (__s64)peek_word(thread, value_among(thread, shared[1], index));

	dict__entries(thread, dict, &keys);
	index = keys__find(thread, &keys, step, index);
	known->keys = 0;
	if (index < 0)
		return keys.count > MAX_SEARCHED ? -ITEM_TOO_LARGE : 0;
	known->index = index;
	known->entry = key_at(&keys, index);
	if (!shared[1])
		return (__s64)peek_word(thread, known->entry + sizeof(__u64));
	known->keys = shared[0];
	known->key = peek_word(thread, known->entry);
	return (__s64)peek_word(thread, value_among(thread, shared[1], index));
}

/* The attributes of an instance that has no dict of its own yet, or 0. */
static __always_inline __u64 bare_values(struct thread *thread, struct object_reader *reader)
{
	const struct py_offsets *objects = objects_of(thread);
	const struct known_type *type = reader__type(reader);
	__u64 slot = reader->object - objects->object_managed_dict, values;

	if (!type->shared_keys)
		return 0;
	if (objects->values_form == VALUES_POINTER)
		return reader__word(thread, reader, slot - sizeof(__u64));
	if (objects->values_form == VALUES_TAGGED) {
		values = reader__word(thread, reader, slot);
		return values & 1 ? values + 1 : 0;
	}
	values = reader->object + type->basic_size;
	return type->flags & objects->flag_inline_values &&
			       (__u8)(reader__word(thread, reader, values) >>
				      objects->values_valid % 8 * 8)
		       ? values
		       : 0;
}

/* A negative offset counts from the end of an object whose size varies. */
static __always_inline __u64 own_dict(struct thread *thread, struct object_reader *reader)
{
	const struct py_offsets *objects = objects_of(thread);
	const struct known_type *type = reader__type(reader);
	__s64 offset = type->dict_offset, items;

	if (type->flags & objects->flag_managed_dict) {
		offset = -(__s64)objects->object_managed_dict;
	} else if (offset < 0) {
		items = (__s64)reader__field(thread, reader, objects->sequence_length);
		offset += (type->basic_size + 7 +
			   (items < 0 ? -items : items) *
				   peek_word(thread, type->address + objects->type_item_size)) &
			  ~7ULL;
	}
	return offset ? reader__word(thread, reader, reader->object + offset) : 0;
}

__noinline __u64 lookup__own_keys(struct thread *thread, struct object_reader *reader,
				  struct dict_entries *keys)
{
	__u64 dict;

	if (!config.objects || !thread || !reader || !keys)
		return 0;
	keys->count = 0;
	if (bare_values(thread, reader)) {
		dict__entries_of_keys(thread, reader__type(reader)->shared_keys, keys);
		return 0;
	}
	dict = own_dict(thread, reader);
	if (dict)
		dict__entries(thread, dict, keys);
	return dict;
}

/* Where a type's shared keys have the step's. They only ever grow, so that holds from now on. */
__noinline int lookup__learn_shared(struct thread *thread, __u64 shared,
				    const struct path_step *step, struct known_step *known)
{
	struct dict_entries keys = {};
	int index;

	if (!config.objects || !thread || !step || !known)
		return -EINVAL;
	dict__entries_of_keys(thread, shared, &keys);
	index = keys__find(thread, &keys, step, 0);
	if (index < 0)
		return index;
	known->index = index;
	known->keys = shared;
	known->entry = key_at(&keys, index);
	known->key = peek_word(thread, known->entry);
	return 0;
}

__noinline __s64 lookup__attribute(struct thread *thread, struct object_reader *reader,
				   const struct path_step *step, struct known_step *known)
{
	__u64 values, shared;
	__s64 found = 0;

	if (!config.objects || !thread || !reader || !step || !known)
		return -ITEM_UNREADABLE;
	if (known->place == PLACE_COMPUTED)
		return -ITEM_COMPUTED;
	if (known->place >= PLACE_SLOT) {
		found = (__s64)reader__word(thread, reader, reader->object + known->where);
		return found || known->place == PLACE_SLOT_OR_NONE ? found : -ITEM_NO_ATTRIBUTE;
	}
	values = bare_values(thread, reader);
	shared = reader__type(reader)->shared_keys;
	if (!values)
		found = lookup__in_dict(thread, own_dict(thread, reader), step, known);
	else if (known->keys == shared || !lookup__learn_shared(thread, shared, step, known))
		found = (__s64)reader__word(thread, reader,
					    value_among(thread, values, known->index));
	if (found)
		return found;
	if (known->place == PLACE_OWN_OR_CLASS)
		return (__s64)known->where;
	return known->place == PLACE_OWN ? -ITEM_NO_ATTRIBUTE : -ITEM_COMPUTED;
}

__noinline __s64 lookup__item(struct thread *thread, struct object_reader *reader,
			      const struct path_step *step, struct known_step *known)
{
	const struct py_offsets *objects;
	__u64 length, index, items;
	__u32 flags;

	if (!config.objects || !thread || !reader || !step || !known)
		return -ITEM_UNREADABLE;
	objects = objects_of(thread);
	flags = reader__type(reader)->flags;
	if (flags & TYPE_IS_DICT)
		return lookup__in_dict(thread, reader->object, step, known) ?: -ITEM_NO_KEY;
	if (step->kind != STEP_INDEX || !(flags & (TYPE_IS_LIST | TYPE_IS_TUPLE)))
		return -ITEM_NO_ITEMS;
	length = reader__field(thread, reader, objects->sequence_length);
	index = step->index + (step->index < 0 ? length : 0);
	if (index >= length)
		return -ITEM_NO_INDEX;
	items = flags & TYPE_IS_LIST ? reader__field(thread, reader, objects->list_items)
				     : reader->object + thread->image.layout.tuple_items;
	return (__s64)reader__word(thread, reader, items + index * sizeof(__u64)) ?: -ITEM_NO_INDEX;
}

static __always_inline __u64 dict_of_class(struct thread *thread, __u64 class)
{
	return peek_word(thread, class + objects_of(thread)->type_dict);
}

/* Such a dict is never split. */
__noinline __u64 lookup__in_class_dict(struct thread *thread, __u64 dict,
				       const struct path_step *step)
{
	struct dict_entries keys = {};
	int index;

	if (!config.objects || !thread || !step || !dict)
		return 0;
	dict__entries(thread, dict, &keys);
	index = keys__find(thread, &keys, step, 0);
	return index < 0 ? 0 : peek_word(thread, key_at(&keys, index) + sizeof(__u64));
}

__noinline int keys__find_in_tuple(struct thread *thread, __u64 tuple, const struct path_step *step)
{
	struct dict_entries keys = { .stride = sizeof(__u64) };

	if (!config.objects || !thread || !step || !tuple ||
	    !(peek_as(__u32, thread,
		      object__type(thread, tuple) + thread->image.layout.type_flags) &
	      TYPE_IS_TUPLE))
		return -ENOENT;
	keys.first_key = tuple + thread->image.layout.tuple_items;
	keys.count = tuple__length(thread, tuple);
	return keys__find(thread, &keys, step, 0);
}

static __always_inline int place_member(struct thread *thread, __u64 address,
					struct known_step *known)
{
	struct member_definition member;

	peek(thread, &member, sizeof(member), address);
	known->where = member.offset;
	if (member.kind == MEMBER_OBJECT_OR_NONE)
		return PLACE_SLOT_OR_NONE;
	return member.kind == MEMBER_OBJECT ? PLACE_SLOT : PLACE_COMPUTED;
}

struct definitions {
	struct thread *thread;
	const struct path_step *step;
	__u64 at;
};

static long try_definition(__u32 index, struct definitions *job)
{
	__u64 name = peek_word(job->thread, job->at);

	if (name && key__has_bytes(job->thread, name, &job->step->key) &&
	    !peek_as(char, job->thread, name + job->step->key.size))
		return 1;
	job->at = name && index < MAX_DEFINITIONS - 1 ? job->at + sizeof(struct member_definition)
						      : 0;
	return !job->at;
}

/* In the table of a type's members, or in that of its getters, whose entries are as long. */
__noinline __u64 lookup__definition(struct thread *thread, __u64 field,
				    const struct path_step *step)
{
	struct definitions job = { thread, step };

	if (!config.objects || !thread || !step)
		return 0;
	job.at = peek_word(thread, field);
	repeat(job.at ? MAX_DEFINITIONS : 0, try_definition, &job, at);
	return job.at;
}

/* From 3.12 the dict of a built-in type is elsewhere, so its tables have to do. */
__noinline int lookup__in_tables(struct thread *thread, __u64 class, const struct path_step *step,
				 struct known_step *known)
{
	__u64 members, member;

	if (!config.objects || !thread || !step || !known)
		return PLACE_COMPUTED;
	members = class + objects_of(thread)->type_members;
	member = lookup__definition(thread, members, step);
	if (member)
		return place_member(thread, member, known);
	return lookup__definition(thread, members + sizeof(__u64), step) ? PLACE_COMPUTED
									 : PLACE_OWN;
}

/* For what a class has under the attribute's name, which is in known->where. */
__noinline int lookup__classify(struct thread *thread, struct known_step *known)
{
	const struct py_layout *layout;
	__u64 type, get_and_set[2];

	if (!config.objects || !thread || !known)
		return PLACE_COMPUTED;
	layout = &thread->image.layout;
	type = object__type(thread, known->where);
	peek(thread, get_and_set, sizeof(get_and_set), type + objects_of(thread)->type_get);
	if (!get_and_set[0])
		return PLACE_OWN_OR_CLASS;
	if (!get_and_set[1])
		return PLACE_OWN_OR_COMPUTED;
	if (peek_as(__u32, thread, type + layout->type_flags) & TYPE_IS_HEAP ||
	    peek_word(thread, peek_word(thread, type + layout->type_name)) != MEMBER_DESCRIPTOR)
		return PLACE_COMPUTED;
	return place_member(thread, peek_word(thread, known->where + layout->method_definition),
			    known);
}

static __always_inline int place_in_class(struct thread *thread, __u64 class,
					  const struct path_step *step, struct known_step *known)
{
	__u64 dict = dict_of_class(thread, class);

	if (!dict)
		return lookup__in_tables(thread, class, step, known);
	known->where = lookup__in_class_dict(thread, dict, step);
	return known->where ? lookup__classify(thread, known) : PLACE_OWN;
}

__noinline __u64 lookup__recall(struct object_reader *reader, __u32 id)
{
	const struct known_type *type;
	struct known_step *known;
	__u64 place;

	if (!config.objects || !reader)
		return 0;
	type = reader__type(reader);
	place = first_place(type->address + type->image + ((__u64)id << 48), NR_KNOWN_STEPS);
	known = &reader->steps[place];
	if (known->type != type->address || known->id != id)
		place += known[1].type == type->address && known[1].id == id ? 1
									     : reader->misses++ % 2;
	known = &reader->steps[place % NR_KNOWN_STEPS];
	if (known->type == type->address && known->image == type->image && known->id == id &&
	    type->version && known->version == type->version)
		return place;
	*known = (struct known_step){ type->address, type->image, type->version, id };
	return place + NR_KNOWN_STEPS;
}

static __always_inline int learn(struct thread *thread, const struct known_type *type,
				 const struct path_step *step, struct known_step *known)
{
	__u64 mro, class = 0;

	mro = peek_word(thread, type->address + objects_of(thread)->type_mro);
#pragma nounroll
	for (__u32 i = 0; i < MAX_BASES && !known->place && i < tuple__length(thread, mro); i++) {
		class = tuple__item(thread, mro, i);
		known->place = place_in_class(thread, class, step, known);
	}
	if (known->place != PLACE_COMPUTED)
		return 0;
	if (type->flags & TYPE_IS_EXCEPTION && step->key.words[0] == ARGS) {
		known->place = PLACE_SLOT;
		known->where = objects_of(thread)->exception_args;
	} else if (type->flags & TYPE_IS_TUPLE && type->flags & TYPE_IS_HEAP) {
		/* A named tuple's fields are descriptors of one kind or another, but its class
		 * lists them. */
		int index = keys__find_in_tuple(
			thread,
			lookup__in_class_dict(thread, dict_of_class(thread, class), &fields), step);

		known->where = thread->image.layout.tuple_items + index * sizeof(__u64);
		known->place = index < 0 ? PLACE_COMPUTED : PLACE_SLOT;
	}
	return 0;
}

__noinline int lookup__learn(struct thread *thread, const struct known_type *type,
			     const struct path_step *step, struct known_step *known)
{
	if (!config.objects || !thread || !type || !step || !known)
		return -EINVAL;
	learn(thread, type, step, known);
	if (thread->fault)
		known->type = 0;
	return 0;
}
