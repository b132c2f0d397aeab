// SPDX-License-Identifier: MIT
#include "agent/labels.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#define MAX_LABELS 16
#define MAX_LENGTH 256

static const char *const own_keys[] = { "program", "unit",     "container", "pod",     "namespace",
					"pid",	   "reason",   "function",  "le",      "cause",
					"version", "protocol", "result",    "quantile" };

static int check(const label_list *earlier, const struct label *label)
{
	const char *plain = label->plain;
	size_t len = strlen(label->value);

	for (const char *at = plain; *at || at == plain; at++)
		if (!(isalpha((u8)*at) || *at == '_' || (at > plain && isdigit((u8)*at))))
			return fail(-EINVAL,
				    "the key '%s' is not a letter and then letters, digits, "
				    "'_', '.' or '-'",
				    label->key);
	for (size_t i = 0; i < ARRAY_SIZE(own_keys); i++)
		if (!strcmp(plain, own_keys[i]) || text__starts_with(plain, "__"))
			return fail(-EINVAL, "the key '%s' is taken; choose another", label->key);
	if (labels__find(earlier, plain))
		return fail(-EINVAL, "the key '%s' is given twice", label->key);
	if (!len || len > MAX_LENGTH || !text__is_utf8(label->value, len))
		return fail(-EINVAL, "the value of '%s' must be 1 to %d bytes of UTF-8", label->key,
			    MAX_LENGTH);
	if (earlier->len == MAX_LABELS)
		return fail(-EINVAL, "there can be at most %d labels", MAX_LABELS);
	return 0;
}

static void label__free(struct label *label)
{
	free(label->key);
	free(label->plain);
	free(label->value);
}

static int add(label_list *labels, const char *key, const char *equals, const char *end)
{
	struct label label = { text__trimmed(key, equals - key), text__trimmed(key, equals - key),
			       text__trimmed(equals + 1, end - equals - 1) };
	int err;

	for (char *at = label.plain; (at = strpbrk(at, ".-"));)
		*at = '_';
	err = check(labels, &label);
	if (err)
		label__free(&label);
	else
		vec__push(labels, label);
	return err;
}

/* The last separator before the next '=' ends a value; any other is part of it. */
static const char *end_of_value(const char *value)
{
	const char *next = strchr(value, '=');

	for (const char *at = next; at && at > value; at--)
		if (*at == ',' || *at == ';')
			return at;
	return value + strlen(value);
}

int labels__parse(label_list *labels, const char *text)
{
	for (const char *end;; text = end + 1) {
		const char *equals = strchr(text, '=');
		int err;

		if (!equals)
			return fail(-EINVAL, "'%s' is not KEY=VALUE, like region=eu", text);
		end = end_of_value(equals + 1);
		err = add(labels, text, equals, end);
		if (err || !*end)
			return err;
	}
}

const char *labels__find(const label_list *labels, const char *plain)
{
	vec__for_each(labels, label)
		if (!strcmp(label->plain, plain))
			return label->value;
	return NULL;
}

void labels__free(label_list *labels)
{
	vec__for_each(labels, label)
		label__free(label);
	vec__free(labels);
}
