// SPDX-License-Identifier: MIT
#include "model/values/value.h"

#include "base/text.h"

#define DIGITS "0123456789"

/* What UTF-8 cannot hold is spelt out already. */
static bool is_spelt_out(const char *at)
{
	return text__starts_with(at, "\\x00") || text__starts_with(at, "\\ud");
}

static void put_quoted(struct strbuf *out, const struct call_value *value)
{
	bool is_bytes = value->kind == VALUE_BYTES;
	const char *end = value->text + strlen(value->text);
	size_t size;

	strbuf__puts(out, is_bytes ? "b'" : "'");
	for (const char *at = value->text; at < end; at += size) {
		u32 character = (u8)*at;

		size = text__decode(at, end - at, &character) ?: 1;
		if (is_spelt_out(at))
			strbuf__putc(out, *at);
		else
			text__put_escaped(out, character, is_bytes);
	}
	strbuf__puts(out, value->length ? "'..." : "'");
}

void value__put(struct strbuf *out, const struct call_value *value)
{
	if (value->kind == VALUE_STR || value->kind == VALUE_BYTES)
		put_quoted(out, value);
	else if (value->kind == VALUE_UNREADABLE || value->kind == VALUE_OBJECT)
		strbuf__printf(out, "<%s>", value->text);
	else
		strbuf__puts(out, value->text);
}

/* Passes one digit or more. */
static bool skip_digits(const char **at)
{
	size_t len = strspn(*at, DIGITS);

	*at += len;
	return len;
}

/* As JSON has them, which leaves out inf and nan. */
static bool is_number(const char *at)
{
	at += *at == '-';
	if ((*at == '0' && strspn(at, DIGITS) > 1) || !skip_digits(&at))
		return false;
	if (*at == '.' && (at++, !skip_digits(&at)))
		return false;
	if (*at == 'e' && (at += at[1] == '+' || at[1] == '-' ? 2 : 1, !skip_digits(&at)))
		return false;
	return !*at;
}

void value__put_json(struct json *json, const char *key, const struct call_value *value)
{
	scoped(strbuf__free) struct strbuf text = {};

	if (value->kind == VALUE_NONE)
		return json__raw(json, key, "null");
	if (value->kind == VALUE_BOOL)
		return json__bool(json, key, *value->text == 'T');
	if ((value->kind == VALUE_INT || value->kind == VALUE_FLOAT) && is_number(value->text))
		return json__raw(json, key, value->text);
	if (value->kind == VALUE_STR)
		strbuf__printf(&text, "%s%s", value->text, value->length ? "..." : "");
	else
		value__put(&text, value);
	json__string(json, key, strbuf__str(&text));
}

void values__put_arguments(struct strbuf *out, const value_list *values)
{
	vec__for_each(values, value) {
		strbuf__printf(out, "%s%s=", value == values->items ? "" : ", ", value->name);
		value__put(out, value);
	}
}

void values__put_results(struct strbuf *out, const value_list *values)
{
	if (values->len == 1 && !strcmp(values->items->name, "retval"))
		return value__put(out, values->items);
	strbuf__putc(out, '{');
	values__put_arguments(out, values);
	strbuf__putc(out, '}');
}

void values__put_json(struct json *json, const char *key, const value_list *values)
{
	json__open_object(json, key);
	vec__for_each(values, value)
		value__put_json(json, value->name, value);
	json__close_object(json);
}

bool value__is_same_path(const char *path, const char *other)
{
	for (; *path && *other; path++, other++)
		if (*path != *other && !(strchr("'\"", *path) && strchr("'\"", *other)))
			return false;
	return *path == *other;
}

const struct call_value *values__find(const value_list *values, const char *path)
{
	vec__for_each(values, value)
		if (value__is_same_path(value->name, path))
			return value;
	return NULL;
}
