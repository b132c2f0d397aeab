// SPDX-License-Identifier: MIT
#include "python/live/repr.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/reader.h"
#include "base/text.h"
#include "python/live/names.h"
#include "python/live/objects.h"

#define MAX_CHARACTERS 64

static void put_int(struct strbuf *out, __int128 value)
{
	const u64 split = UINT64_C(1000000000000000000);

	if (value < 0) {
		strbuf__putc(out, '-');
		value = -value;
	}
	if (value < split)
		strbuf__printf(out, "%" PRIu64, (u64)value);
	else
		strbuf__printf(out, "%" PRIu64 "%018" PRIu64, (u64)(value / split),
			       (u64)(value % split));
}

static bool put_string(struct remote *remote, u64 object, const char *prefix, struct strbuf *out)
{
	scoped(strbuf__free) struct strbuf raw = {};
	struct py_string string;
	struct reader reader;

	if (!string__find(remote, object, &string) ||
	    !string__copy(remote, string, MAX_CHARACTERS, &raw))
		return false;
	strbuf__printf(out, "%s'", prefix);
	for (reader = reader__of(raw.data, raw.len); reader__left(&reader);)
		text__put_escaped(out, reader__uint(&reader, MAX(string.kind, 1)),
				  string.kind == KIND_BYTES);
	strbuf__puts(out, string.length > MAX_CHARACTERS ? "'..." : "'");
	return true;
}

static bool put_simple(struct remote *remote, u64 object, struct strbuf *out)
{
	__int128 integer;
	double real;

	if (object__is(remote, object, "str"))
		return put_string(remote, object, "", out);
	if (object__is(remote, object, "bytes"))
		return put_string(remote, object, "b", out);

	if (object__is(remote, object, "NoneType"))
		strbuf__puts(out, "None");
	else if (object__is(remote, object, "float") &&
		 remote__read(remote, object + remote->offsets->float_value, &real, sizeof(real)))
		text__put_float(out, real);
	else if (!int__value(remote, object, &integer))
		return false;
	else if (object__is(remote, object, "bool"))
		strbuf__puts(out, integer ? "True" : "False");
	else
		put_int(out, integer);
	return true;
}

void repr__put(struct remote *remote, u64 object, struct strbuf *out)
{
	if (put_simple(remote, object, out))
		return;
	strbuf__putc(out, '<');
	if (!object__put_type_name(remote, object, out))
		strbuf__puts(out, object ? "unreadable" : "unbound");
	strbuf__putc(out, '>');
}

static bool put_text(struct remote *remote, u64 object, struct strbuf *out)
{
	scoped(strbuf__free) struct strbuf raw = {};
	struct py_string string;

	if (!object__is(remote, object, "str") || !string__find(remote, object, &string) ||
	    !string__copy(remote, string, MAX_CHARACTERS, &raw))
		return false;
	names__put_string(out, raw.data, raw.len, string.kind);
	strbuf__puts(out, string.length > MAX_CHARACTERS ? "..." : "");
	return true;
}

void repr__put_json(struct remote *remote, u64 object, struct strbuf *out)
{
	scoped(strbuf__free) struct strbuf text = {};
	bool is_text = put_text(remote, object, &text);
	struct json json = { .out = out };

	if (!is_text)
		repr__put(remote, object, &text);
	if (!is_text && !strcmp(text.data, "None"))
		json__raw(&json, NULL, "null");
	else if (!is_text && (!strcmp(text.data, "True") || !strcmp(text.data, "False")))
		json__bool(&json, NULL, *text.data == 'T');
	else if (!is_text && !text.data[strspn(text.data, "0123456789.+-e")])
		json__raw(&json, NULL, text.data);
	else
		json__string(&json, NULL, strbuf__str(&text));
}
