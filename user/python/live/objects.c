// SPDX-License-Identifier: MIT
#include "python/live/objects.h"

#include "base/text.h"
#include "python/live/names.h"

#define MAX_TYPE_NAME 256
#define MAX_BASES     256
#define MAX_INT_BITS  120

/* In the tag of an int, from 3.12. */
#define TAG_SIGN_MASK	 3
#define TAG_NEGATIVE	 2
#define TAG_LENGTH_SHIFT 3

u64 object__type(struct remote *remote, u64 object)
{
	return remote__word(remote, object, remote->layout->object_type);
}

u32 object__type_flags(struct remote *remote, u64 object)
{
	return remote__u32(remote, object__type(remote, object), remote->layout->type_flags);
}

static size_t read_text(struct remote *remote, u64 text, char name[MAX_TYPE_NAME])
{
	size_t len = 0;

	for (u8 byte; len < MAX_TYPE_NAME - 1 && (byte = remote__u8(remote, text, len));)
		name[len++] = (char)byte;
	name[len] = '\0';
	return len;
}

bool c_name__put(struct remote *remote, u64 text, struct strbuf *out)
{
	char name[MAX_TYPE_NAME];
	size_t len = read_text(remote, text, name);

	text__put_bytes(out, name, len);
	return len;
}

bool type__put_name(struct remote *remote, u64 type, struct strbuf *out)
{
	return c_name__put(remote, remote__word(remote, type, remote->layout->type_name), out);
}

bool object__put_type_name(struct remote *remote, u64 object, struct strbuf *out)
{
	return type__put_name(remote, object__type(remote, object), out);
}

bool object__is(struct remote *remote, u64 object, const char *type_name)
{
	u64 text = remote__word(remote, object__type(remote, object), remote->layout->type_name);
	char name[MAX_TYPE_NAME];

	return !(object__type_flags(remote, object) & TYPE_IS_HEAP) &&
	       read_text(remote, text, name) && strcmp(name, type_name) == 0;
}

bool object__is_a(struct remote *remote, u64 object, const char *dotted_name)
{
	u64 type = object__type(remote, object);
	char name[MAX_TYPE_NAME];

	for (int i = 0; type && i < MAX_BASES; i++) {
		read_text(remote, remote__word(remote, type, remote->layout->type_name), name);
		if (strcmp(name, dotted_name) == 0)
			return true;
		type = remote__word(remote, type, remote->layout->type_base);
	}
	return false;
}

bool string__find(struct remote *remote, u64 object, struct py_string *string)
{
	const struct py_layout *layout = remote->layout;
	u32 flags = object__type_flags(remote, object);
	u32 state;

	if (flags & TYPE_IS_BYTES) {
		*string = (struct py_string){ object + layout->bytes_data,
					      remote__word(remote, object, layout->bytes_size),
					      KIND_BYTES };
		return true;
	}
	if (!(flags & TYPE_IS_STR) || layout->str_state == ABSENT)
		return false;

	state = remote__u32(remote, object, layout->str_state) >> layout->str_kind_shift;
	string->kind = state & STR_KIND;
	string->length = remote__word(remote, object, layout->str_length);
	if (!(state & STR_COMPACT))
		string->data = remote__word(remote, object, layout->str_compact_data);
	else if (state & STR_ASCII)
		string->data = object + layout->str_ascii_data;
	else
		string->data = object + layout->str_compact_data;
	return string->kind == 1 || string->kind == 2 || string->kind == 4;
}

bool string__copy(struct remote *remote, struct py_string string, u64 max_length,
		  struct strbuf *out)
{
	size_t size = MIN(string.length, max_length) * MAX(string.kind, 1);
	bool copied;

	/* Long strings are slow to handle also when their pages are at hand. */
	remote->budget -= (s64)size / 4;
	if (remote->budget < 0)
		return false;
	copied = remote__read(remote, string.data, strbuf__reserve(out, size), size);
	strbuf__truncate(out, out->len + (copied ? size : 0));
	return copied;
}

bool string__put(struct remote *remote, u64 object, struct strbuf *out)
{
	scoped(strbuf__free) struct strbuf raw = {};
	struct py_string string;

	if (!string__find(remote, object, &string) ||
	    !string__copy(remote, string, MAX_NAME_LENGTH, &raw))
		return false;
	names__put_string(out, raw.data, raw.len, string.kind);
	if (string.length > MAX_NAME_LENGTH)
		strbuf__puts(out, "...");
	return true;
}

bool string__equals(struct remote *remote, u64 object, const char *ascii)
{
	struct py_string string;

	if (!string__find(remote, object, &string) || string.kind > 1 ||
	    string.length != strlen(ascii))
		return false;
	for (u32 i = 0; ascii[i]; i++)
		if (remote__u8(remote, string.data, i) != (u8)ascii[i])
			return false;
	return true;
}

u64 int__count_digits(struct remote *remote, u64 object, bool *negative)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 word;

	if (offsets->int_tag != ABSENT) {
		word = remote__word(remote, object, offsets->int_tag);
		*negative = (word & TAG_SIGN_MASK) == TAG_NEGATIVE;
		return word >> TAG_LENGTH_SHIFT;
	}
	word = remote__word(remote, object, offsets->sequence_length);
	*negative = (s64)word < 0;
	return *negative ? -word : word;
}

bool int__value(struct remote *remote, u64 object, __int128 *value)
{
	const struct py_offsets *offsets = remote->offsets;
	u32 digit_size = offsets->int_digit_bits > 16 ? 4 : 2;
	bool plain = object__is(remote, object, "int") || object__is(remote, object, "bool");
	bool negative;
	u64 digits;

	if (plain && remote->plan->version.major == 2) {
		*value = (s64)remote__word(remote, object, offsets->object_size);
		return true;
	}
	if (!plain && !object__is(remote, object, "long"))
		return false;
	digits = int__count_digits(remote, object, &negative);
	if (digits > MAX_INT_BITS / offsets->int_digit_bits)
		return false;
	for (*value = 0; digits--;)
		*value = *value << offsets->int_digit_bits |
			 remote__uint(remote, object + digits * digit_size, offsets->int_digits,
				      digit_size);
	if (negative)
		*value = -*value;
	return true;
}

u64 tuple__length(struct remote *remote, u64 tuple)
{
	if (!(object__type_flags(remote, tuple) & TYPE_IS_TUPLE))
		return 0;
	return remote__word(remote, tuple, remote->offsets->sequence_length);
}

u64 tuple__item(struct remote *remote, u64 tuple, u64 index)
{
	if (index >= tuple__length(remote, tuple))
		return 0;
	return remote__item(remote, tuple, remote->layout->tuple_items, index);
}

u64 list__length(struct remote *remote, u64 list)
{
	if (!(object__type_flags(remote, list) & TYPE_IS_LIST))
		return 0;
	return remote__word(remote, list, remote->offsets->sequence_length);
}

u64 list__item(struct remote *remote, u64 list, u64 index)
{
	if (index >= list__length(remote, list))
		return 0;
	return remote__item(remote, remote__word(remote, list, remote->offsets->list_items), 0,
			    index);
}

u64 set__next(struct remote *remote, u64 set, u64 *cursor)
{
	u64 table = remote__word(remote, set, remote->offsets->set_table);
	u32 mask = remote__u32(remote, set, remote->offsets->set_mask);
	u64 entry[2]; /* the item and its hash, which is -1 where one was removed */

	while (*cursor <= mask &&
	       remote__read(remote, table + (*cursor)++ * sizeof(entry), entry, sizeof(entry)))
		if (entry[0] && entry[1] != UINT64_MAX)
			return entry[0];
	return 0;
}

static struct dict_cursor open_keys(struct remote *remote, u64 keys, u64 values)
{
	const struct py_layout *layout = remote->layout;
	u64 indices_size;

	if (layout->dict_form == DICT_KEYS_LOG2) {
		indices_size = UINT64_C(1) << (remote__u8(remote, keys, layout->keys_size) & 63);
	} else {
		u64 count = remote__word(remote, keys, layout->keys_size);

		indices_size = count * (count <= UINT8_MAX ? 1 : count <= UINT16_MAX ? 2 : 4);
	}
	return (struct dict_cursor){
		.entries = keys + layout->keys_indices + indices_size,
		.count = remote__word(remote, keys, layout->keys_count),
		.values = values,
		.with_hashes = !remote__u8(remote, keys, layout->keys_kind),
	};
}

struct dict_cursor dict__open(struct remote *remote, u64 dict)
{
	const struct py_layout *layout = remote->layout;
	u64 keys = remote__word(remote, dict, layout->dict_keys);

	if (!(object__type_flags(remote, dict) & TYPE_IS_DICT))
		return (struct dict_cursor){};
	if (layout->dict_form != DICT_TABLE)
		return open_keys(remote, keys,
				 remote__word(remote, dict, remote->offsets->dict_values));
	return (struct dict_cursor){
		.entries = keys,
		.count = remote__word(remote, dict, layout->dict_mask) + 1,
		.with_hashes = true,
	};
}

bool dict__next(struct remote *remote, struct dict_cursor *cursor)
{
	while (cursor->next < cursor->count) {
		u64 index = cursor->next++;
		u64 key_word = cursor->with_hashes ? index * 3 + 1 : index * 2;
		u64 pair[2];

		if (!remote__read(remote, cursor->entries + key_word * sizeof(u64), pair,
				  sizeof(pair)))
			return false;
		cursor->key = pair[0];
		cursor->value = cursor->values ? remote__item(remote, cursor->values,
							      remote->offsets->values_items, index)
					       : pair[1];
		if (cursor->key && cursor->value)
			return true;
	}
	return false;
}

static u64 find_key(struct remote *remote, struct dict_cursor cursor, const char *key)
{
	while (dict__next(remote, &cursor))
		if (string__equals(remote, cursor.key, key))
			return cursor.value;
	return 0;
}

u64 dict__get(struct remote *remote, u64 dict, const char *key)
{
	return find_key(remote, dict__open(remote, dict), key);
}

/* The attributes of an instance that has no dict of its own yet, or 0. */
static u64 bare_values(struct remote *remote, u64 object)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 slot = object - offsets->object_managed_dict;
	u64 values;

	switch (offsets->values_form) {
	case VALUES_POINTER:
		return remote__word(remote, slot - sizeof(u64), 0);
	case VALUES_TAGGED:
		values = remote__word(remote, slot, 0);
		return values & 1 ? values + 1 : 0;
	case VALUES_INLINE:
		if (!(object__type_flags(remote, object) & offsets->flag_inline_values))
			return 0;
		values = object + remote__word(remote, object__type(remote, object),
					       offsets->type_basic_size);
		return remote__u8(remote, values, offsets->values_valid) ? values : 0;
	default:
		return 0;
	}
}

struct dict_cursor object__attributes(struct remote *remote, u64 object, u64 *dict)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 type = object__type(remote, object);
	s64 dict_offset = (s64)remote__word(remote, type, offsets->type_dict_offset);

	*dict = 0;
	if (object__type_flags(remote, object) & offsets->flag_managed_dict) {
		u64 keys = remote__word(remote, type, offsets->type_shared_keys);
		u64 values = bare_values(remote, object);

		if (values)
			return open_keys(remote, keys, values);
		dict_offset = -(s64)offsets->object_managed_dict;
	} else if (dict_offset <= 0) {
		return (struct dict_cursor){};
	}
	*dict = remote__word(remote, object + dict_offset, 0);
	return dict__open(remote, *dict);
}

u64 object__attribute(struct remote *remote, u64 object, const char *name)
{
	u64 dict;

	return find_key(remote, object__attributes(remote, object, &dict), name);
}

u64 interp__module_global(struct remote *remote, u64 interp, const char *module, const char *name)
{
	u64 modules = remote__word(remote, interp, remote->offsets->interp_modules);

	return object__attribute(remote, dict__get(remote, modules, module), name);
}
