// SPDX-License-Identifier: MIT
#include "python/live/anatomy.h"

#define WORD sizeof(u64)

/* What no header of CPython publishes, in words after the object's head. */
enum {
	ARRAY_LENGTH,
	ARRAY_ITEMS,
	ARRAY_CAPACITY,
	ARRAY_FORMAT
};
enum {
	NUMPY_DATA,
	NUMPY_RANK,
	NUMPY_SHAPE,
	NUMPY_STRIDES,
	NUMPY_BASE,
	NUMPY_DTYPE,
	NUMPY_FLAGS
};

#define ARRAY_ITEM_SIZE 4 /* an int in the format */
#define NUMPY_OWNS_DATA 0x4
#define NUMPY_MAX_RANK	64
#define DTYPE_KIND	1 /* a letter */

struct body {
	struct anatomist *anatomist;
	struct remote *remote;
	u64 object, size;
};

static u64 field(const struct body *body, u32 index)
{
	return object__field(body->remote, body->object, index);
}

/* The target runs on, so a pointer or a size may be out of date. Returns whether they can be. */
static bool add_buffer(const struct body *body, u64 address, u64 size)
{
	if (!size || !regions__find(&body->anatomist->types.regions, address, size))
		return false;
	if (address - body->object >= body->size)
		body->anatomist->block(body->anatomist, address, 0, size);
	return true;
}

static void refer(const struct body *body, u64 to, struct step step)
{
	if (to)
		body->anatomist->reference(body->anatomist, to, step);
}

static void scan(const struct body *body, u64 address, u64 words, enum step_kind kind)
{
	for (u64 i = 0; i < words && !body->remote->denied; i++) {
		remote__renew_budget(body->remote);
		refer(body, remote__item(body->remote, address, 0, i) & ~SLOT_TAG_BITS,
		      (struct step){ kind, 0 });
	}
}

/* The block that a cursor goes through. Keys that instances share are their class's. */
static bool add_entries(const struct body *body, u64 dict, const struct dict_cursor *cursor)
{
	struct remote *remote = body->remote;
	u64 keys = remote__word(remote, dict, remote->layout->dict_keys);
	u64 capacity = cursor->count + remote__word(remote, keys, remote->offsets->keys_room);

	if (cursor->values)
		return add_buffer(body, cursor->values,
				  remote->offsets->values_items + cursor->count * WORD);
	return cursor->count &&
	       add_buffer(body, keys,
			  cursor->entries - keys + capacity * (2 + cursor->with_hashes) * WORD);
}

static void dissect_attributes(const struct body *body)
{
	struct anatomist *anatomist = body->anatomist;
	u64 dict;
	struct dict_cursor cursor = object__attributes(body->remote, body->object, &dict);
	const struct py_type *type = py_types__of(&anatomist->types, dict);
	struct body owner = *body;

	if (dict) {
		if (!type || !anatomist->claim(anatomist, dict))
			return;
		owner.object = dict;
		owner.size = type->size;
		add_buffer(body, dict, type->size_before + type->size);
	}
	if (!add_entries(&owner, dict, &cursor))
		return;
	while (dict__next(body->remote, &cursor)) {
		refer(body, cursor.value, (struct step){ STEP_ATTRIBUTE, cursor.key });
		refer(body, cursor.key, (struct step){ STEP_ITEM, 0 });
	}
}

static void dissect_dict(const struct body *body)
{
	struct dict_cursor cursor = dict__open(body->remote, body->object);

	if (!add_entries(body, body->object, &cursor))
		return;
	while (dict__next(body->remote, &cursor)) {
		remote__renew_budget(body->remote);
		refer(body, cursor.key, (struct step){ STEP_ITEM, 0 });
		refer(body, cursor.value, (struct step){ STEP_ITEM, 0 });
	}
}

static void dissect_list(const struct body *body)
{
	const struct py_offsets *offsets = body->remote->offsets;
	u64 items = remote__word(body->remote, body->object, offsets->list_items);
	u32 capacity = remote__word(body->remote, body->object, offsets->list_capacity);

	if (add_buffer(body, items, capacity * WORD))
		scan(body, items, MIN(field(body, 0), capacity), STEP_ITEM);
}

static void dissect_set(const struct body *body)
{
	const struct py_offsets *offsets = body->remote->offsets;
	u64 table = remote__word(body->remote, body->object, offsets->set_table);
	u64 words = 2 * (remote__u32(body->remote, body->object, offsets->set_mask) + UINT64_C(1));

	if (add_buffer(body, table, words * WORD))
		scan(body, table, words, STEP_ITEM);
}

static void dissect_deque(const struct body *body)
{
	u64 block = field(body, DEQUE_FIRST_BLOCK);
	u32 left = field(body, DEQUE_LENGTH), index = field(body, DEQUE_FIRST_INDEX);

	while (left && index < DEQUE_BLOCK_ITEMS &&
	       add_buffer(body, block, (DEQUE_BLOCK_ITEMS + 2) * WORD)) {
		u32 count = MIN(left, DEQUE_BLOCK_ITEMS - index);

		scan(body, block + (1 + index) * WORD, count, STEP_ITEM);
		left -= count;
		index = 0;
		block = remote__item(body->remote, block, 0, 1 + DEQUE_BLOCK_ITEMS);
	}
}

static void dissect_ndarray(const struct body *body)
{
	struct remote *remote = body->remote;
	u32 rank = field(body, NUMPY_RANK);
	u64 size = 0, kind = remote->offsets->object_size + DTYPE_KIND * WORD;

	if (!(field(body, NUMPY_FLAGS) & NUMPY_OWNS_DATA) || rank > NUMPY_MAX_RANK)
		return;
	for (u32 i = 0; i < rank; i++)
		size = MAX(size, remote__item(remote, field(body, NUMPY_SHAPE), 0, i) *
					 remote__item(remote, field(body, NUMPY_STRIDES), 0, i));
	if (add_buffer(body, field(body, NUMPY_DATA), size) &&
	    remote__u8(remote, field(body, NUMPY_DTYPE), kind) == 'O')
		scan(body, field(body, NUMPY_DATA), size / WORD, STEP_ITEM);
}

static void dissect_shape(const struct body *body, enum shape shape)
{
	struct remote *remote = body->remote;
	struct py_string string;

	if (shape == SHAPE_DICT)
		dissect_dict(body);
	else if (shape == SHAPE_LIST)
		dissect_list(body);
	else if (shape == SHAPE_SET)
		dissect_set(body);
	else if (shape == SHAPE_DEQUE && remote->plan->version.major > 2)
		dissect_deque(body);
	else if (shape == SHAPE_NDARRAY)
		dissect_ndarray(body);
	else if (shape == SHAPE_STR && string__find(remote, body->object, &string))
		add_buffer(body, string.data, (string.length + 1) * MAX(string.kind, 1));
	else if (shape == SHAPE_BYTEARRAY)
		add_buffer(body,
			   remote__word(remote, body->object, remote->offsets->bytearray_data),
			   remote__word(remote, body->object, remote->offsets->bytearray_capacity));
	else if (shape == SHAPE_ARRAY)
		add_buffer(body, field(body, ARRAY_ITEMS),
			   field(body, ARRAY_CAPACITY) *
				   remote__u32(remote, field(body, ARRAY_FORMAT), ARRAY_ITEM_SIZE));
}

/* From 3.11 it has its frame inside, until that is cleared. */
static u64 size_of_generator(struct remote *remote, u64 object, const struct py_type *type)
{
	const struct py_layout *layout = remote->layout;
	u64 code, words;

	if (layout->generator_frame == ABSENT)
		return type->size;
	if (remote__u8(remote, object, layout->generator_state) == layout->state_cleared)
		return layout->generator_frame;
	code = remote__word(remote, object + layout->generator_frame, layout->frame_code) &
	       ~SLOT_TAG_BITS;
	words = remote__u32(remote, code, layout->code_frame_words);
	if (layout->code_local_words != ABSENT)
		words += remote__u32(remote, code, layout->code_local_words) +
			 layout->frame_locals / WORD;
	return layout->generator_frame + words * WORD;
}

static u64 size_of(struct remote *remote, u64 object, const struct py_type *type)
{
	struct py_string string;
	bool negative;

	if (type->shape == SHAPE_GENERATOR)
		return size_of_generator(remote, object, type);
	if (type->shape == SHAPE_INT && type->item_size)
		return type->size + int__count_digits(remote, object, &negative) * type->item_size;
	if (type->shape == SHAPE_STR && string__find(remote, object, &string) &&
	    string.data - object <= type->size)
		return string.data - object + (string.length + 1) * MAX(string.kind, 1);
	/* A type that is written in C lacks what a class has. */
	if (type->shape == SHAPE_TYPE &&
	    !(remote__u32(remote, object, remote->layout->type_flags) & TYPE_IS_HEAP))
		return remote->offsets->object_size;
	if (!type->item_size)
		return type->size;
	return type->size +
	       remote__word(remote, object, remote->offsets->sequence_length) * type->item_size;
}

/* Named ways to an object come first, since the first one to it is kept. */
void anatomist__dissect(struct anatomist *self, u64 object, const struct py_type *type)
{
	struct remote *remote = self->types.remote;
	struct body body = { self, remote, object, size_of(remote, object, type) };
	u64 head = remote->offsets->object_size;
	u64 scanned = type->item_size == WORD ? body.size : MIN(body.size, type->size);

	remote__renew_budget(remote);
	if (body.size < head || !regions__find(&self->types.regions, object, body.size))
		return;
	self->block(self, object, type->size_before, body.size);
	if (!type->is_leaf && !type->has_only_items) {
		dissect_attributes(&body);
		vec__for_each(&type->members, member)
			if (member->offset < body.size)
				refer(&body, remote__item(remote, object + member->offset, 0, 0),
				      (struct step){ STEP_MEMBER, member->name });
	}
	dissect_shape(&body, type->shape);
	if (type->is_leaf || type->has_only_items || type->shape == SHAPE_WEAK)
		return;
	scan(&body, object + head, (scanned - head) / WORD,
	     type->flags & TYPE_IS_TUPLE ? STEP_ITEM : STEP_UNNAMED);
	refer(&body, type->address, (struct step){ STEP_UNNAMED, 0 });
}
