// SPDX-License-Identifier: MIT
#include "model/field.h"

#include "base/alloc.h"

const char *word_list__next(const struct word_list *list, const char *word)
{
	size_t at = word ? word - list->data + strlen(word) + 1 : 0;

	if (at >= list->size || !memchr(list->data + at, '\0', list->size - at))
		return NULL;
	return list->data + at;
}

const char *field__text(const struct field *field, const void *base, const struct catalog *catalog)
{
	if (field->limit)
		return field->names[field__number(field, base)];
	if (field->type == FIELD_FUNCTION)
		return catalog__function(catalog, field__number(field, base))->name;
	if (field->type < FIELD_TEXT || field->type == FIELD_LIST)
		return NULL;
	return field__value(field, base, const char *);
}

/* Copies what the fields point to, to `room + at`, and returns the end. NULL only measures. */
static size_t move_contents(const struct field *fields, char *base, char *room, size_t at)
{
	fields__for_each(fields, field) {
		char **data = (char **)(base + field->offset);
		size_t size, items = 0;

		if (field->type < FIELD_TEXT || !*data)
			continue;
		if (field->type == FIELD_LIST)
			items = field__value(field, base, struct list).len;
		size = field->type == FIELD_LIST ? items * field->item_size
		       : field->type == FIELD_WORDS
			       ? field__value(field, base, struct word_list).size
			       : strlen(*data) + 1;
		if (room)
			*data = memcpy(room + at, *data, size);
		at += roundup(size, sizeof(u64));
		for (size_t i = 0; i < items; i++)
			at = move_contents(field->fields, *data + i * field->item_size, room, at);
	}
	return at;
}

void *fields__copy(const struct field *fields, const void *base, size_t size)
{
	char *copy = xreallocarray(NULL, 1, move_contents(fields, (char *)base, NULL, size));

	move_contents(fields, memcpy(copy, base, size), copy, size);
	return copy;
}
