// SPDX-License-Identifier: MIT
#include "cmd/options/parse.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"

struct parser {
	const struct option_group *groups;
	void *args;
	char **next;
	bool options_ended;
	VEC(struct option_cursor) given;
};

struct spelling {
	char text[48];
};

/* The way that messages name an option. */
static struct spelling spell(const struct option *option)
{
	struct spelling spelling;

	if (option->type == &option_command)
		snprintf(spelling.text, sizeof(spelling.text), "a command to launch");
	else if (option->operand)
		snprintf(spelling.text, sizeof(spelling.text), "%s", option->value);
	else if (option->letter)
		snprintf(spelling.text, sizeof(spelling.text), "-%c", option->letter);
	else
		snprintf(spelling.text, sizeof(spelling.text), "--%s", option->name);
	return spelling;
}

static const struct option *find_given(const struct parser *parser, const char *names)
{
	vec__for_each(&parser->given, at)
		if (option__listed(names, at->option->name))
			return at->option;
	return NULL;
}

static int store(struct parser *parser, const struct option_cursor *at, const char *text)
{
	const struct option *option = at->option;
	int err;

	if (!find_given(parser, option->name))
		vec__push(&parser->given, *at);
	else if (option->value && !option->type->repeatable)
		return fail(-EINVAL, "%s is given twice", spell(option).text);
	err = option->type->parse(option, text, option_cursor__field(at, parser->args));
	return err ? fail_within(-EINVAL, "%s", spell(option).text) : 0;
}

/* With the words that the shell split off it, as in -p $(pgrep python). */
static int store_value(struct parser *parser, const struct option_cursor *at, const char *text)
{
	bool (*goes_on)(const char *word) = at->option->type->goes_on;
	scoped(strbuf__free) struct strbuf whole = {};

	if (!goes_on)
		return store(parser, at, text);
	strbuf__puts(&whole, text);
	while (*parser->next && goes_on(*parser->next))
		strbuf__printf(&whole, " %s", *parser->next++);
	return store(parser, at, strbuf__str(&whole));
}

/* `attached` is the value if it came in the same word as the option. */
static int take_option(struct parser *parser, const struct option_cursor *at, const char *attached)
{
	const struct option *option = at->option;
	const char *following = *parser->next;

	if (!option->value && attached)
		return fail(-EINVAL, "--%s takes no value", option->name);
	if (!option->value || attached)
		return store_value(parser, at, attached);
	if (option->implied && following && isdigit((u8)*following) && !strchr(following, '/'))
		return fail(-EINVAL, "write --%s=%s, without a space", option->name, following);
	if (option->implied)
		return store(parser, at, option->implied);
	if (!following || !strcmp(following, "--"))
		return fail(-EINVAL, "%s needs a value: %s", spell(option).text, option->value);
	return store_value(parser, at, *parser->next++);
}

static int take_long(struct parser *parser, const char *word)
{
	const char *equals = strchr(word, '=');
	cleanup(free) char *name = xstrndup(word, strcspn(word, "="));
	struct suggestion near = { .typed = name };

	if (!strcmp(word, "help"))
		return PARSE_WANTS_HELP;
	for (struct option_cursor at = { .group = parser->groups }; option_cursor__next(&at);) {
		if (at.option->operand)
			continue;
		if (!strcmp(at.option->name, name))
			return take_option(parser, &at, equals ? equals + 1 : NULL);
		suggestion__offer(&near, at.option->name);
	}
	if (near.best)
		return fail(-EINVAL, "unknown option --%s; did you mean --%s?", name, near.best);
	return fail(-EINVAL, "unknown option --%s", name);
}

/* Letters may share a word, as in -aD3. */
static int take_letters(struct parser *parser, const char *letters)
{
	for (; *letters; letters++) {
		struct option_cursor at = { .group = parser->groups };
		int err;

		if (*letters == 'h')
			return PARSE_WANTS_HELP;
		do {
			if (!option_cursor__next(&at))
				return fail(-EINVAL, "unknown option -%c", *letters);
		} while (at.option->letter != *letters);

		if (at.option->value)
			return take_option(parser, &at, letters[1] ? letters + 1 : NULL);
		err = take_option(parser, &at, NULL);
		if (err)
			return err;
	}
	return 0;
}

static bool has_option(const struct parser *parser, const char *name)
{
	for (struct option_cursor at = { .group = parser->groups }; option_cursor__next(&at);)
		if (!strcmp(at.option->name, name))
			return true;
	return false;
}

/* Finds the option whose value the word is, with its name left out. */
static bool find_unnamed(const struct parser *parser, const char *word, struct option_cursor *at)
{
	bool launches = has_option(parser, "command");

	for (*at = (struct option_cursor){ .group = parser->groups }; option_cursor__next(at);)
		if (at->option->recognises &&
		    (!launches || (!parser->options_ended && at->option->recognises(word))))
			return true;
	return false;
}

static int take_unnamed(struct parser *parser, const struct option_cursor *at, const char *word)
{
	const struct option *earlier = find_given(parser, at->option->precedes);

	if (find_given(parser, at->option->name))
		return fail(-EINVAL, "unexpected argument '%s': one %s is given already", word,
			    at->option->value);
	if (earlier)
		return fail(-EINVAL, "'%s' is ambiguous after %s: put it first, or name it with %s",
			    word, spell(earlier).text, spell(at->option).text);
	return store(parser, at, word);
}

static int take_operand(struct parser *parser, char **word)
{
	struct option_cursor unnamed;

	if (find_unnamed(parser, *word, &unnamed))
		return take_unnamed(parser, &unnamed, *word);
	if (!parser->options_ended && option__is_ids(*word) && has_option(parser, "pid")) {
		error__set("'%s' looks like a pid", *word);
		error__remedy("to name a running process, write -p %s", *word);
		return -EINVAL;
	}
	for (struct option_cursor at = { .group = parser->groups }; option_cursor__next(&at);) {
		if (!at.option->operand || find_given(parser, at.option->name))
			continue;
		if (at.option->type != &option_command)
			return store(parser, &at, *word);
		*(char ***)option_cursor__field(&at, parser->args) = word;
		vec__push(&parser->given, at);
		while (*parser->next)
			parser->next++;
		return 0;
	}
	return fail(-EINVAL, "unexpected argument '%s'", *word);
}

static int take_words(struct parser *parser)
{
	int err = 0;

	while (!err && *parser->next) {
		char **at = parser->next++;
		const char *word = *at;

		if (parser->options_ended || word[0] != '-' || !word[1])
			err = take_operand(parser, at);
		else if (word[1] != '-')
			err = take_letters(parser, word + 1);
		else if (word[2])
			err = take_long(parser, word + 2);
		else
			parser->options_ended = true;
	}
	return err;
}

/* Fails unless one of `names` was given, or the command has none of them. */
static int require(const struct parser *parser, const char *names, const char *who)
{
	scoped(strbuf__free) struct strbuf list = {};

	if (!names || find_given(parser, names))
		return 0;
	for (struct option_cursor at = { .group = parser->groups }; option_cursor__next(&at);)
		if (option__listed(names, at.option->name))
			strbuf__printf(&list, "%s%s", list.len ? " or " : "",
				       spell(at.option).text);
	return list.len ? fail(-EINVAL, "%s needs %s", who, list.data) : 0;
}

static int check_combination(const struct parser *parser)
{
	int err;

	for (const struct option_group *group = parser->groups; group && group->options; group++) {
		err = require(parser, group->required, "this command");
		if (err)
			return err;
	}
	vec__for_each(&parser->given, at) {
		const struct option *rival = find_given(parser, at->option->excludes)
						     ?: find_given(parser, at->group->excludes);
		struct spelling own = spell(at->option);

		if (rival)
			return fail(-EINVAL, "%s cannot be combined with %s", own.text,
				    spell(rival).text);
		err = require(parser, at->group->needs, own.text)
			      ?: require(parser, at->option->needs, own.text);
		if (err)
			return err;
	}
	return 0;
}

int parse__arguments(const struct option_group *groups, char **argv, void *args)
{
	struct parser parser = { .groups = groups, .args = args, .next = argv };
	int result = take_words(&parser) ?: check_combination(&parser);

	vec__free(&parser.given);
	return result;
}

void parse__release(const struct option_group *groups, void *args)
{
	for (struct option_cursor at = { .group = groups }; option_cursor__next(&at);)
		if (at.option->type->release)
			at.option->type->release(option_cursor__field(&at, args));
}
