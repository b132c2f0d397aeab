// SPDX-License-Identifier: MIT
#include "python/dump/contents.h"

#include <inttypes.h>

#include "python/live/repr.h"

#define MAX_SHOWN 12

/* In words after the object's head. */
#define DICT_LENGTH 0
#define SET_LENGTH  1

struct listing {
	struct remote *remote;
	u64 object;
	struct strbuf *out;
	u64 shown;
};

static bool begin_item(struct listing *listing)
{
	if (listing->shown == MAX_SHOWN)
		return false;
	strbuf__puts(listing->out, listing->shown++ ? ", " : "");
	return true;
}

static bool put_item(struct listing *listing, u64 item)
{
	if (!item || !begin_item(listing))
		return false;
	repr__put(listing->remote, item, listing->out);
	return true;
}

/* Each of these returns how many items there are. */

static u64 put_sequence(struct listing *listing)
{
	struct remote *remote = listing->remote;
	u64 object = listing->object;

	while (put_item(listing, list__item(remote, object, listing->shown)
					 ?: tuple__item(remote, object, listing->shown)))
		;
	if (tuple__length(remote, object) == 1)
		strbuf__putc(listing->out, ',');
	return list__length(remote, object) ?: tuple__length(remote, object);
}

static u64 put_set(struct listing *listing)
{
	u64 cursor = 0;

	while (put_item(listing, set__next(listing->remote, listing->object, &cursor)))
		;
	return object__field(listing->remote, listing->object, SET_LENGTH);
}

static u64 put_dict(struct listing *listing)
{
	struct dict_cursor cursor = dict__open(listing->remote, listing->object);

	while (dict__next(listing->remote, &cursor) && put_item(listing, cursor.key)) {
		strbuf__puts(listing->out, ": ");
		repr__put(listing->remote, cursor.value, listing->out);
	}
	return object__field(listing->remote, listing->object, DICT_LENGTH);
}

static u64 put_deque(struct listing *listing)
{
	struct remote *remote = listing->remote;
	u64 block = object__field(remote, listing->object, DEQUE_FIRST_BLOCK);
	u64 index = object__field(remote, listing->object, DEQUE_FIRST_INDEX);
	u64 length = object__field(remote, listing->object, DEQUE_LENGTH);

	while (listing->shown < length &&
	       put_item(listing, remote__item(remote, block, 0, ++index))) {
		if (index == DEQUE_BLOCK_ITEMS)
			block = remote__item(remote, block, 0, 1 + DEQUE_BLOCK_ITEMS);
		index %= DEQUE_BLOCK_ITEMS;
	}
	return length;
}

static void put_rest(const struct listing *listing, u64 length)
{
	if (length > listing->shown)
		strbuf__printf(listing->out, "%s... %" PRIu64 " more", listing->shown ? ", " : "",
			       length - listing->shown);
}

/* A subclass has its name around the items, as has what Python writes no literal for. */
static void put_container(struct listing *listing, const char brackets[2], bool is_literal,
			  u64 (*put_items)(struct listing *listing))
{
	if (!is_literal) {
		object__put_type_name(listing->remote, listing->object, listing->out);
		strbuf__putc(listing->out, '(');
	}
	strbuf__putc(listing->out, brackets[0]);
	put_rest(listing, put_items(listing));
	strbuf__putc(listing->out, brackets[1]);
	strbuf__puts(listing->out, is_literal ? "" : ")");
}

static void put_value(struct listing *listing, u64 value)
{
	strbuf__putc(listing->out, '=');
	repr__put(listing->remote, value, listing->out);
}

static bool begin_attribute(struct listing *listing)
{
	strbuf__puts(listing->out, listing->shown ? "" : " ");
	return begin_item(listing);
}

static void put_instance(struct listing *listing, const struct py_type *type)
{
	struct remote *remote = listing->remote;
	u64 dict, count = 0;
	struct dict_cursor cursor = object__attributes(remote, listing->object, &dict);

	strbuf__putc(listing->out, '<');
	object__put_type_name(remote, listing->object, listing->out);
	vec__for_each(&type->members, member) {
		u64 value = remote__word(remote, listing->object + member->offset, 0);

		count += !!value;
		if (value && begin_attribute(listing) &&
		    c_name__put(remote, member->name, listing->out))
			put_value(listing, value);
	}
	for (; dict__next(remote, &cursor); count++)
		if (begin_attribute(listing) && string__put(remote, cursor.key, listing->out))
			put_value(listing, cursor.value);
	put_rest(listing, count);
	strbuf__putc(listing->out, '>');
}

void contents__put(struct py_types *types, u64 object, struct strbuf *out)
{
	struct remote *remote = types->remote;
	const struct py_type *type = py_types__of(types, object);
	struct listing listing = { remote, object, out, 0 };
	enum shape shape = type ? type->shape : SHAPE_TYPE;

	if (shape == SHAPE_LIST)
		put_container(&listing, "[]", object__is(remote, object, "list"), put_sequence);
	else if (type && type->flags & TYPE_IS_TUPLE)
		put_container(&listing, "()", object__is(remote, object, "tuple"), put_sequence);
	else if (shape == SHAPE_DICT)
		put_container(&listing, "{}", object__is(remote, object, "dict"), put_dict);
	else if (object__is(remote, object, "set") && !object__field(remote, object, SET_LENGTH))
		strbuf__puts(out, "set()");
	else if (shape == SHAPE_SET && remote->plan->version.major > 2)
		put_container(&listing, "{}", object__is(remote, object, "set"), put_set);
	else if (shape == SHAPE_DEQUE && remote->plan->version.major > 2)
		put_container(&listing, "[]", false, put_deque);
	else if (shape != SHAPE_TYPE && (type->flags & TYPE_IS_HEAP ||
					 object__is(remote, object, "types.SimpleNamespace")))
		put_instance(&listing, type);
	else
		repr__put(remote, object, out);
}
