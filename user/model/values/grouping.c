// SPDX-License-Identifier: MIT
#include "model/values/grouping.h"

static const struct call_value others = { "", "others", .kind = VALUE_UNREADABLE };
static const struct call_value unread = { "", "not read", .kind = VALUE_UNREADABLE };
static const struct call_value exception = { "", "exception", .kind = VALUE_UNREADABLE };

static const struct call_value *find_group(struct grouping *grouping,
					   const struct call_value *value)
{
	bool is_full = grouping->values.all.len >= MAX_GROUPS;
	struct call_value key;
	u32 index;

	if (is_full && !intern__has(&grouping->texts, value->text, strlen(value->text)))
		return &others;
	memset(&key, 0, sizeof(key));
	key.name = "";
	key.text = intern__text(&grouping->texts, value->text);
	key.length = value->length;
	key.kind = value->kind;
	if (is_full && !intern__has(&grouping->values, &key, sizeof(key)))
		return &others;
	index = intern__add(&grouping->values, &key, sizeof(key));
	return (const void *)grouping->values.all.items[index].data;
}

function_ref grouping__function(struct grouping *grouping, struct catalog *catalog,
				function_ref function, const struct call_value *value, bool raised)
{
	struct function grouped = *catalog__function(catalog, function);

	grouped.group = value ? find_group(grouping, value) : raised ? &exception : &unread;
	return catalog__add_function(catalog, &grouped);
}

void grouping__free(struct grouping *grouping)
{
	intern__free(&grouping->texts);
	intern__free(&grouping->values);
}
