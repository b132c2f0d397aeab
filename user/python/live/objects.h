/* SPDX-License-Identifier: MIT */
/*
 * Python objects in another process, by address. Any address may be given: what is not an object of
 * the expected type gives 0 or false.
 */
#pragma once

#include "base/strbuf.h"
#include "python/live/remote.h"

/* Names longer than this many characters are cut short. */
#define MAX_NAME_LENGTH 65536

/* From 3.14 the low bits of a frame's slot say whether it owns its reference. */
#define SLOT_TAG_BITS UINT64_C(3)

/* Appends a short C string, such as the name of a type. */
bool c_name__put(struct remote *remote, u64 text, struct strbuf *out);

/* The fields of a deque, which no header of CPython publishes. */
enum {
	DEQUE_LENGTH,
	DEQUE_FIRST_BLOCK,
	DEQUE_LAST_BLOCK,
	DEQUE_FIRST_INDEX
};

#define DEQUE_BLOCK_ITEMS 64 /* between a link to each side */

/* Those of a bound method. */
enum {
	METHOD_FUNCTION,
	METHOD_SELF
};

/* Word `index` after the object's head. */
static inline u64 object__field(struct remote *remote, u64 object, u64 index)
{
	return remote__item(remote, object, remote->offsets->object_size, index);
}

u64 object__type(struct remote *remote, u64 object);
u32 object__type_flags(struct remote *remote, u64 object);
bool type__put_name(struct remote *remote, u64 type, struct strbuf *out);
bool object__put_type_name(struct remote *remote, u64 object, struct strbuf *out);

/* Is it of the built-in type of that name, and no subclass? */
bool object__is(struct remote *remote, u64 object, const char *type_name);

/* Is that the name that C code has given to its type, or to a base of that? */
bool object__is_a(struct remote *remote, u64 object, const char *dotted_name);

struct py_string {
	u64 data;
	u64 length; /* in characters */
	u8 kind;    /* as names__put_string() takes it */
};

/* For bytes, and for str from Python 3 on. */
bool string__find(struct remote *remote, u64 object, struct py_string *string);
/* Appends the raw data of up to `max_length` characters. */
bool string__copy(struct remote *remote, struct py_string string, u64 max_length,
		  struct strbuf *out);
/* Appends it as valid UTF-8; one that is too long ends in "...". */
bool string__put(struct remote *remote, u64 object, struct strbuf *out);
bool string__equals(struct remote *remote, u64 object, const char *ascii);

/* For int and bool. False also if the value needs more than 120 bits. */
bool int__value(struct remote *remote, u64 object, __int128 *value);
u64 int__count_digits(struct remote *remote, u64 object, bool *negative);

u64 tuple__length(struct remote *remote, u64 tuple);
u64 tuple__item(struct remote *remote, u64 tuple, u64 index);

u64 list__length(struct remote *remote, u64 list);
u64 list__item(struct remote *remote, u64 list, u64 index);

/* The next item of a set, from a cursor of 0; or 0 after the last. */
u64 set__next(struct remote *remote, u64 set, u64 *cursor);

/* Steps through the entries of a dict: `while (dict__next(remote, &cursor))`. */
struct dict_cursor {
	u64 key, value;

	u64 entries, count, next;
	u64 values; /* where they are kept apart from the keys, else 0 */
	bool with_hashes;
};

struct dict_cursor dict__open(struct remote *remote, u64 dict);
bool dict__next(struct remote *remote, struct dict_cursor *cursor);
u64 dict__get(struct remote *remote, u64 dict, const char *key);

/* An attribute of the instance itself, not of its class, and not in a slot. */
u64 object__attribute(struct remote *remote, u64 object, const char *name);

/* All of those. `dict` is set to the dict that they are in, or 0. */
struct dict_cursor object__attributes(struct remote *remote, u64 object, u64 *dict);

/* sys.modules[module].name */
u64 interp__module_global(struct remote *remote, u64 interp, const char *module, const char *name);
