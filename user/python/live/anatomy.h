/* SPDX-License-Identifier: MIT */
/*
 * What an object is made of: its blocks of memory, and the objects that it refers to. Containers
 * are known by their layout. In any other object, each word that points at one is a reference.
 */
#pragma once

#include "python/live/types.h"

enum step_kind {
	STEP_UNNAMED,
	STEP_ITEM,
	STEP_ATTRIBUTE, /* its name is a str */
	STEP_MEMBER,	/* its name is a C string */
};

struct step {
	enum step_kind kind;
	u64 name;
};

struct anatomist {
	struct py_types types;

	/* Is told of the object's own block, then of those that only it points at. */
	void (*block)(struct anatomist *self, u64 address, u32 size_before, u64 size);
	/* `to` may be any number. */
	void (*reference)(struct anatomist *self, u64 to, struct step step);
	/* Whether the dict of the object's attributes is to count as a part of it. */
	bool (*claim)(struct anatomist *self, u64 dict);
};

void anatomist__dissect(struct anatomist *self, u64 object, const struct py_type *type);
