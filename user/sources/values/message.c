// SPDX-License-Identifier: MIT
#include "sources/values/message.h"

#include "records/exception.h"

struct part {
	struct call_value value;
	struct strbuf text;
};

struct parts {
	struct part items[MAX_MESSAGE_PARTS], file;
	size_t len;
	bool has_file, has_more;
};

static void free_parts(struct parts *parts)
{
	for (size_t i = 0; i < parts->len; i++)
		strbuf__free(&parts->items[i].text);
	strbuf__free(&parts->file.text);
}

static void read_parts(struct reader items, const struct known_image *image, struct parts *parts)
{
	for (const struct value_item *item; (item = items__next(&items));) {
		struct part *part = &parts->file;

		if (item->path == ITEM_OF_MORE || parts->len == MAX_MESSAGE_PARTS) {
			parts->has_more = true;
			return;
		}
		if (item->path == ITEM_OF_FILE)
			parts->has_file = true;
		else
			part = &parts->items[parts->len++];
		part->value = item__decode(item, NULL, image, &part->text);
		part->value.text = strbuf__str(&part->text);
	}
}

static void put_plain(struct strbuf *out, const struct call_value *value)
{
	if (value->kind == VALUE_STR)
		strbuf__printf(out, "%s%s", value->text, value->length ? "..." : "");
	else
		value__put(out, value);
}

char *message__decode(struct reader items, const char *type, const struct known_image *image)
{
	scoped(free_parts) struct parts parts = {};
	const struct call_value *first = &parts.items->value;
	struct strbuf out = {};

	read_parts(items, image, &parts);
	if (parts.len == 1) {
		(strcmp(type, "KeyError") ? put_plain : value__put)(&out, first);
	} else if (parts.has_file && parts.len == 2 && first->kind == VALUE_INT) {
		strbuf__printf(&out, "[Errno %s] ", first->text);
		put_plain(&out, &parts.items[1].value);
		if (parts.file.value.kind != VALUE_NONE) {
			strbuf__puts(&out, ": ");
			value__put(&out, &parts.file.value);
		}
	} else if (parts.has_file && parts.len == 2 && first->kind == VALUE_STR) {
		put_plain(&out, first); /* a SyntaxError, without its place */
	} else if (parts.len) {
		for (size_t i = 0; i < parts.len; i++) {
			strbuf__puts(&out, i ? ", " : "(");
			value__put(&out, &parts.items[i].value);
		}
		strbuf__puts(&out, parts.has_more ? ", ...)" : ")");
	}
	return strbuf__detach(&out);
}
