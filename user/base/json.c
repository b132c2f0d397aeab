// SPDX-License-Identifier: MIT
#include "base/json.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

/* Beyond what JSON demands: some readers split lines at U+0085, U+2028 and U+2029. */
static bool needs_escape(u32 c)
{
	return c < 0x20 || c == '"' || c == '\\' || (c >= 0x7f && c < 0xa0) || c == 0x2028 ||
	       c == 0x2029;
}

static void put_string(struct strbuf *out, const char *text)
{
	size_t size = strlen(text), plain = 0;

	strbuf__putc(out, '"');
	for (size_t at = 0, len; at < size; at += len ?: 1) {
		u32 c = (u8)text[at];

		len = c < 0x80 ? 1 : text__decode(text + at, size - at, &c);
		if (len && !needs_escape(c))
			continue;
		strbuf__put(out, text + plain, at - plain);
		plain = at + (len ?: 1);
		if (!len)
			strbuf__printf(out, "\\\\x%02x", (u8)text[at]);
		else if (c == '"' || c == '\\' || c == '\n')
			strbuf__printf(out, "\\%c", c == '\n' ? 'n' : (int)c);
		else
			strbuf__printf(out, "\\u%04x", c);
	}
	strbuf__put(out, text + plain, size - plain);
	strbuf__putc(out, '"');
}

static void begin_value(struct json *json, const char *key)
{
	if (json->after_value)
		strbuf__putc(json->out, ',');
	if (key) {
		put_string(json->out, key);
		strbuf__putc(json->out, ':');
	}
	json->after_value = true;
}

void json__raw(struct json *json, const char *key, const char *text)
{
	begin_value(json, key);
	strbuf__puts(json->out, text);
}

void json__open_object(struct json *json, const char *key)
{
	json__raw(json, key, "{");
	json->after_value = false;
}

void json__close_object(struct json *json)
{
	strbuf__putc(json->out, '}');
	json->after_value = true;
}

void json__open_array(struct json *json, const char *key)
{
	json__raw(json, key, "[");
	json->after_value = false;
}

void json__close_array(struct json *json)
{
	strbuf__putc(json->out, ']');
	json->after_value = true;
}

void json__string(struct json *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (text)
		put_string(json->out, text);
	else
		strbuf__puts(json->out, "null");
}

void json__known(struct json *json, const char *key, const char *text)
{
	if (text)
		json__string(json, key, text);
}

void json__uint(struct json *json, const char *key, u64 number)
{
	json__raw(json, key, units__decimal(number).text);
}

void json__int(struct json *json, const char *key, s64 number)
{
	json__raw(json, key, number < 0 ? "-" : "");
	strbuf__puts(json->out, units__decimal(number < 0 ? -(u64)number : (u64)number).text);
}

void json__double(struct json *json, const char *key, double number)
{
	json__raw(json, key, isfinite(number) ? units__format("%.15g", number).text : "null");
}

void json__bool(struct json *json, const char *key, bool value)
{
	json__raw(json, key, value ? "true" : "false");
}

struct json json__open_line(struct strbuf *out, const char *type)
{
	struct json json = { .out = out };

	json__open_object(&json, NULL);
	json__string(&json, "type", type);
	return json;
}

void json__close_line(struct json *json)
{
	strbuf__puts(json->out, "}\n");
	json->after_value = false;
}
