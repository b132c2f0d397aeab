/* SPDX-License-Identifier: MIT */
/* Tells whether an address holds an object, and what its type says of such objects. */
#pragma once

#include "base/hashmap.h"
#include "proc/regions.h"
#include "python/live/objects.h"

/* The types that keep something outside the object, or not as their sizes say; with subclasses. */
enum shape {
	SHAPE_PLAIN,
	SHAPE_STR,
	SHAPE_INT,
	SHAPE_DICT,
	SHAPE_LIST,
	SHAPE_SET,
	SHAPE_DEQUE,
	SHAPE_BYTEARRAY,
	SHAPE_ARRAY,
	SHAPE_NDARRAY,
	SHAPE_GENERATOR,
	SHAPE_TYPE,
	SHAPE_WEAK,
};

/* A slot, or a field that C code has given a name. */
struct member {
	u64 name; /* a C string */
	u64 offset;
};

struct py_type {
	u64 address;
	u32 flags;
	enum shape shape;
	u64 size, item_size;
	u32 size_before; /* of what CPython puts ahead of the object */
	bool is_leaf;	 /* it refers to no other object */
	bool has_only_items;
	VEC(struct member) members;
};

/* Zeroed but for the first two, it is ready. */
struct py_types {
	struct remote *remote;
	region_list regions;
	struct hashmap by_address;
};

/* NULL unless a live object seems to be there. Any number may be given. */
const struct py_type *py_types__of(struct py_types *types, u64 object);

void py_types__free(struct py_types *types);
