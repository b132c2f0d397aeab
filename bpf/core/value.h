/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Adds what a reader has come to, or why it came no further, to its record. */
#pragma once

#include "core/emit.h"
#include "core/object.h"

static __always_inline struct value_item *reader__item_at(struct object_reader *reader,
							  __u64 offset)
{
	barrier_var(offset);
	return (struct value_item *)&reader->items[offset & (VALUES_ROOM - 8)];
}

/* Whether any item would fit, if need be with its text cut short. */
static __always_inline bool reader__has_room(const struct object_reader *reader)
{
	return reader->used <= VALUES_ROOM - 2 * (sizeof(struct value_item) + 4 * SHORT_TEXT);
}

/* The reader's object, or its length or type, as `path`. Returns an enum item_kind if it has none.
 */
int value__put(struct thread *thread, struct object_reader *reader, __u32 path, __u32 wrap);

/* An item that is not the object's value, though it may name the object's type. */
int value__put_kind(struct thread *thread, struct object_reader *reader, __u32 path, __u32 kind);

/* Goes to the object, and adds it. */
static __always_inline void value__put_at(struct thread *thread, struct object_reader *reader,
					  __u64 object, __u32 path)
{
	if (object && !reader__visit(thread, reader, object))
		value__put(thread, reader, path, WRAP_NONE);
	else
		value__put_kind(thread, reader, path, object ? ITEM_UNREADABLE : ITEM_UNBOUND);
}

/* After its head has been filled in. */
static __always_inline void reader__emit(struct thread *thread, struct object_reader *reader)
{
	__u64 size = reader->used;

	barrier_var(size);
	if (size <= VALUES_ROOM &&
	    emit__try(thread, &reader->record.head, sizeof(reader->record) + size))
		count(COUNT_VALUES_LOST);
}
