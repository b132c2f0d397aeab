// SPDX-License-Identifier: MIT
#include "python/live/types.h"

#include "base/alloc.h"

#define MAX_BASES   256
#define MAX_MEMBERS 4096
#define MAX_SIZE    (1 << 20)

/* No reference count reaches these bits, and the pointer that an allocator puts there does. */
#define POINTER_BITS UINT64_C(0xffff00000000)

static const struct {
	const char *name;
	enum shape shape;
	bool is_leaf;
} known[] = {
	{ "bytes", SHAPE_PLAIN, true },
	{ "float", SHAPE_PLAIN, true },
	{ "str", SHAPE_STR, true },
	{ "int", SHAPE_INT, true },
	{ "long", SHAPE_INT, true },
	{ "array.array", SHAPE_ARRAY, true },
	{ "bytearray", SHAPE_BYTEARRAY, false },
	{ "dict", SHAPE_DICT, false },
	{ "list", SHAPE_LIST, false },
	{ "set", SHAPE_SET, false },
	{ "frozenset", SHAPE_SET, false },
	{ "collections.deque", SHAPE_DEQUE, false },
	{ "numpy.ndarray", SHAPE_NDARRAY, false },
	{ "generator", SHAPE_GENERATOR, false },
	{ "coroutine", SHAPE_GENERATOR, false },
	{ "async_generator", SHAPE_GENERATOR, false },
	{ "type", SHAPE_TYPE, false },
	{ "weakref", SHAPE_WEAK, false },
	{ "weakproxy", SHAPE_WEAK, false },
	{ "weakcallableproxy", SHAPE_WEAK, false },
	{ "weakref.ReferenceType", SHAPE_WEAK, false },
	{ "weakref.ProxyType", SHAPE_WEAK, false },
	{ "weakref.CallableProxyType", SHAPE_WEAK, false },
};

static bool may_be_object(const struct py_types *types, u64 address)
{
	return address % sizeof(u64) == 0 &&
	       regions__find(&types->regions, address, types->remote->offsets->object_size);
}

/* The types of its types lead to `type`, which is its own. */
static bool is_type(const struct py_types *types, u64 address)
{
	struct remote *remote = types->remote;

	for (int i = 0; i < MAX_BASES && may_be_object(types, address); i++) {
		u64 type = object__type(remote, address);

		if (!may_be_object(types, type) ||
		    !(object__type_flags(remote, address) & TYPE_IS_TYPE))
			return false;
		if (type == address)
			return object__is(remote, address, "type");
		address = type;
	}
	return false;
}

static void inherit_shape(struct remote *remote, struct py_type *type, u64 base)
{
	scoped(strbuf__free) struct strbuf name = {};
	bool is_heap = remote__u32(remote, base, remote->layout->type_flags) & TYPE_IS_HEAP;

	/* A class statement gives a name no dot, so one that is called `list` is not taken for it.
	 */
	if (!type__put_name(remote, base, &name) || (is_heap && !strchr(name.data, '.')))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (strcmp(name.data, known[i].name) != 0)
			continue;
		type->shape = known[i].shape;
		type->is_leaf = known[i].is_leaf && base == type->address;
		type->has_only_items = (type->shape == SHAPE_DICT || type->shape == SHAPE_LIST) &&
				       base == type->address;
	}
}

static void inherit_members(struct remote *remote, struct py_type *type, u64 base)
{
	u64 next = remote__word(remote, base, remote->offsets->type_members);
	struct member_definition member;

	for (; next && type->members.len < MAX_MEMBERS; next += sizeof(member)) {
		if (!remote__read(remote, next, &member, sizeof(member)) || !member.name)
			break;
		if (member.kind == MEMBER_OBJECT || member.kind == MEMBER_OBJECT_OR_NONE)
			vec__push(&type->members, (struct member){ member.name, member.offset });
	}
}

static struct py_type *describe(struct remote *remote, u64 address)
{
	const struct py_offsets *offsets = remote->offsets;
	struct py_type type = {
		.address = address,
		.flags = remote__u32(remote, address, remote->layout->type_flags),
		.size = remote__word(remote, address, offsets->type_basic_size),
		.item_size = remote__word(remote, address, offsets->type_item_size),
	};

	if (type.size > MAX_SIZE || type.item_size > MAX_SIZE)
		return NULL;
	if (type.flags & offsets->flag_managed_dict)
		type.size_before = offsets->object_managed_dict + sizeof(u64);
	else if (type.flags & TYPE_IS_GC)
		type.size_before = offsets->gc_head_size;
	for (int i = 0; address && i < MAX_BASES; i++) {
		inherit_shape(remote, &type, address);
		inherit_members(remote, &type, address);
		address = remote__word(remote, address, remote->layout->type_base);
	}
	return xmemdup(&type, sizeof(type));
}

static bool has_references(struct remote *remote, u64 object)
{
	u64 count = remote__word(remote, object, remote->layout->object_type - sizeof(u64));

	return remote->plan->version.free_threaded || (count && !(count & POINTER_BITS));
}

const struct py_type *py_types__of(struct py_types *types, u64 object)
{
	struct hashmap_entry *entry;
	u64 type;

	if (!may_be_object(types, object) || !has_references(types->remote, object))
		return NULL;
	type = object__type(types->remote, object);
	entry = hashmap__find(&types->by_address, type);
	if (!entry && is_type(types, type)) {
		entry = hashmap__slot(&types->by_address, type);
		entry->pointer = describe(types->remote, type);
	}
	return entry ? entry->pointer : NULL;
}

void py_types__free(struct py_types *types)
{
	hashmap__for_each(&types->by_address, entry)
		if (entry->pointer)
			vec__free(&((struct py_type *)entry->pointer)->members);
	hashmap__free_all(&types->by_address);
	vec__free(&types->regions);
}
