// SPDX-License-Identifier: MIT
#include "cmd/options/option.h"

#include <ctype.h>
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "base/vec.h"

bool option__listed(const char *names, const char *name)
{
	size_t len = strlen(name);

	for (const char *at = names; at && (at = strstr(at, name)); at += len)
		if ((at == names || at[-1] == ' ') && (!at[len] || at[len] == ' '))
			return true;
	return false;
}

static bool group_takes(const struct option_group *group, const struct option *option)
{
	return (!group->only || option__listed(group->only, option->name)) &&
	       !option__listed(group->except, option->name);
}

bool option_cursor__next(struct option_cursor *at)
{
	while (at->group && at->group->options) {
		at->option = at->option ? at->option + 1 : at->group->options;
		if (!at->option->name)
			*at = (struct option_cursor){ .group = at->group + 1 };
		else if (group_takes(at->group, at->option))
			return true;
	}
	return false;
}

void suggestion__offer(struct suggestion *suggestion, const char *candidate)
{
	size_t len = strlen(suggestion->typed);
	size_t distance = text__distance(suggestion->typed, candidate);

	if (len >= 3 && text__starts_with(candidate, suggestion->typed))
		distance = 1;
	if (distance > (len > 3 ? 2 : 1) || (suggestion->best && distance >= suggestion->distance))
		return;
	suggestion->best = candidate;
	suggestion->distance = distance;
}

const char *option__choice(const struct option *option, size_t index)
{
	size_t stride = option->choice_stride ?: sizeof(*option->choices);

	if (!option->choices)
		return NULL;
	return *(const char *const *)((const char *)option->choices + index * stride);
}

int option__choose(const struct option *option, const char *text)
{
	scoped(strbuf__free) struct strbuf list = {};

	for (int i = 0; option__choice(option, i); i++) {
		if (text__is_word(text, option__choice(option, i)))
			return i;
		strbuf__printf(&list, "%s%s", i ? ", " : "", option__choice(option, i));
	}
	return fail(-EINVAL, "'%s' is not one of %s", text, strbuf__str(&list));
}

static int parse_flag(const struct option *option, const char *text, void *field)
{
	*(bool *)field = true;
	return 0;
}

static int parse_preset(const struct option *option, const char *text, void *field)
{
	*(u32 *)field = option->preset;
	return 0;
}

static int parse_text(const struct option *option, const char *text, void *field)
{
	*(const char **)field = text;
	return *text ? 0 : fail(-EINVAL, "the value is empty");
}

static int parse_word(const struct option *option, const char *text, void *field)
{
	VEC(const char *) *words = field;

	return parse_text(option, text, vec__slot(words, words->len));
}

/* Returns what follows the number, or NULL unless it is from 1 to INT_MAX. */
static const char *scan_count(const char *text, u32 *count)
{
	unsigned long value;
	char *end;

	text = text__skip_blanks(text);
	if (!isdigit((u8)*text))
		return NULL;
	value = strtoul(text, &end, 10);
	*count = value;
	return value && value <= INT_MAX ? text__skip_blanks(end) : NULL;
}

static int parse_count(const struct option *option, const char *text, void *field)
{
	const char *end = scan_count(text, field);

	if (!end || *end)
		return fail(-EINVAL, "'%s' is not a whole number from 1 to %d", text, INT_MAX);
	return 0;
}

bool option__is_ids(const char *word)
{
	return isdigit((u8)*word) && !word[strspn(word, "0123456789" LIST_SEPARATORS)];
}

static int parse_ids(const struct option *option, const char *text, void *field)
{
	cleanup(free) char *copy = xstrdup(text);
	char *rest, *item = strtok_r(copy, LIST_SEPARATORS, &rest);
	VEC(u32) *ids = field;

	if (!item) {
		error__set("the list is empty");
		error__remedy("if a command such as pgrep made it, that found nothing");
		return -EINVAL;
	}
	for (; item; item = strtok_r(NULL, LIST_SEPARATORS, &rest)) {
		bool known = false;
		u32 id;
		const char *end = scan_count(item, &id);

		if (!end || *end)
			return fail(-EINVAL, "'%s' is not an id or a list of ids, like 412,413",
				    item);
		vec__for_each(ids, other)
			known |= *other == id;
		if (!known)
			vec__push(ids, id);
	}
	return 0;
}

static int require_positive(const char *text, const u64 *value)
{
	return *value ? 0 : fail(-EINVAL, "'%s' is not above zero", text);
}

static int parse_time(const struct option *option, const char *text, void *field)
{
	return units__parse_time(text, field) ?: require_positive(text, field);
}

static int parse_size(const struct option *option, const char *text, void *field)
{
	return units__parse_size(text, field) ?: require_positive(text, field);
}

static int parse_choice(const struct option *option, const char *text, void *field)
{
	int index = option__choose(option, text);

	if (index < 0)
		return index;
	*(u32 *)field = option->preset + index;
	return 0;
}

const struct option_type option_flag = { .parse = parse_flag };
const struct option_type option_preset = { .parse = parse_preset };
const struct option_type option_text = { .parse = parse_text };
const struct option_type option_path = { .parse = parse_text, .hint = HINT_FILE };
const struct option_type option_user = { .parse = parse_text, .hint = HINT_USER };
const struct option_type option_words = { parse_word, vec__release, .repeatable = true };
const struct option_type option_count = { .parse = parse_count };
const struct option_type option_ids = { parse_ids, vec__release, .repeatable = true, HINT_PID,
					option__is_ids };
const struct option_type option_time = { parse_time, .goes_on = units__is_time_unit };
const struct option_type option_size = { parse_size, .goes_on = units__is_size_unit };
const struct option_type option_choice = { .parse = parse_choice };
const struct option_type option_command = { .hint = HINT_COMMAND };
