// SPDX-License-Identifier: MIT
#include "model/condition.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#define MAX_NESTING	16
#define MAX_COMPARISONS 16

#define ORDER_ANY (ORDER_LESS | ORDER_EQUAL | ORDER_GREATER)

/* The steps are in postfix order. One that is not negative is the index of a comparison. */
enum {
	STEP_NOT = -1,
	STEP_AND = -2,
	STEP_OR = -3
};

struct parser {
	struct condition *condition;
	const char *at;
	int nesting;
};

/* Longer spellings first. */
static const struct {
	const char *spelling;
	unsigned int holds_for;
} operators[] = {
	{ "==", ORDER_EQUAL },
	{ "!=", ORDER_LESS | ORDER_GREATER },
	{ "<=", ORDER_LESS | ORDER_EQUAL },
	{ ">=", ORDER_GREATER | ORDER_EQUAL },
	{ "<", ORDER_LESS },
	{ ">", ORDER_GREATER },
	{ "=", ORDER_EQUAL },
	{ "is", ORDER_EQUAL },
};

static int expected(const struct parser *parser, const char *what)
{
	const char *text = parser->condition->text;

	if (!*parser->at)
		return fail(-EINVAL, "expected %s at the end of '%s'", what, text);
	return fail(-EINVAL, "expected %s at '%s', column %zu", what, parser->at,
		    parser->at - text + 1);
}

static bool is_in_word(char c)
{
	return isalnum((u8)c) || c == '_' || c & 0x80;
}

/* Passes the token if it is next. */
static bool accept(struct parser *parser, const char *token)
{
	size_t len = strlen(token);

	if (strncasecmp(parser->at, token, len) != 0 ||
	    (is_in_word(*token) && is_in_word(parser->at[len])))
		return false;
	parser->at = text__skip_blanks(parser->at + len);
	return true;
}

static bool is_at_keyword(struct parser parser)
{
	return accept(&parser, "and") || accept(&parser, "or") || accept(&parser, "is") ||
	       accept(&parser, "not");
}

static int parse_string(struct parser *parser, struct literal *literal)
{
	scoped(strbuf__free) struct strbuf text = {};
	char quote = *parser->at++;

	for (; *parser->at && *parser->at != quote; parser->at++) {
		if (*parser->at == '\\' && parser->at[1] && strchr("\\'\"", parser->at[1]))
			parser->at++;
		strbuf__putc(&text, *parser->at);
	}
	if (!*parser->at)
		return expected(parser, "a closing quote");
	parser->at = text__skip_blanks(parser->at + 1);
	*literal = (struct literal){ LITERAL_STRING, .text = xstrdup(strbuf__str(&text)) };
	return 0;
}

/* A comma is taken as tables print it: before three digits. */
static bool groups_digits(const char *at)
{
	return *at == '_' || (*at == ',' && strspn(at + 1, "0123456789") == 3);
}

static int parse_number(struct parser *parser, struct literal *literal)
{
	scoped(strbuf__free) struct strbuf digits = {};
	const char *unit;
	char *end;

	do {
		strbuf__putc(&digits, *parser->at++);
		parser->at += groups_digits(parser->at);
	} while (isdigit((u8)*parser->at) || *parser->at == '.');
	literal->number = strtod(strbuf__str(&digits), &end);
	if (*end)
		return expected(parser, "a number");
	unit = parser->at = text__skip_blanks(parser->at);
	if (!is_at_keyword(*parser))
		while (is_in_word(*parser->at) || *parser->at == '%')
			parser->at++;
	literal->text = xstrndup(unit, parser->at - unit);
	parser->at = text__skip_blanks(parser->at);
	return 0;
}

static bool is_at_number(const struct parser *parser)
{
	return *parser->at && strchr("+-.0123456789", *parser->at);
}

static bool is_at_string(const struct parser *parser)
{
	return *parser->at == '"' || *parser->at == '\'';
}

static int parse_literal(struct parser *parser, struct literal *literal)
{
	if (is_at_string(parser))
		return parse_string(parser, literal);
	if (is_at_number(parser))
		return parse_number(parser, literal);
	if (accept(parser, "None"))
		literal->kind = LITERAL_NONE;
	else if (accept(parser, "True"))
		*literal = (struct literal){ LITERAL_BOOL, .number = 1 };
	else if (accept(parser, "False"))
		literal->kind = LITERAL_BOOL;
	else
		return expected(parser, "a number, or a text in quotes,");
	return 0;
}

static int parse_name(struct parser *parser, struct comparison *comparison)
{
	const char *start = parser->at;

	if (!is_in_word(*start) || is_at_number(parser) || is_at_keyword(*parser))
		return expected(parser, "a name");
	while (is_in_word(*parser->at) || *parser->at == '%' || *parser->at == '-')
		parser->at++;
	comparison->name = xstrndup(start, parser->at - start);
	comparison->place = start - parser->condition->text;
	parser->at = text__skip_blanks(parser->at);
	return 0;
}

static int parse_operator(struct parser *parser, struct comparison *comparison)
{
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (!accept(parser, operators[i].spelling))
			continue;
		comparison->holds_for = operators[i].holds_for;
		if (is_in_word(*operators[i].spelling) && accept(parser, "not"))
			comparison->holds_for ^= ORDER_ANY;
		return 0;
	}
	return expected(parser, "one of == != < <= > >=");
}

static int parse_comparison(struct parser *parser)
{
	struct condition *condition = parser->condition;
	size_t index = condition->comparisons.len;
	struct comparison *new = vec__slot(&condition->comparisons, index);
	int err;

	if (index == MAX_COMPARISONS)
		return fail(-EINVAL, "a condition may have at most %d comparisons",
			    MAX_COMPARISONS);
	vec__push(&condition->steps, (int)index);
	if (!is_at_number(parser) && !is_at_string(parser))
		return parse_name(parser, new) ?: parse_operator(parser, new) ?: parse_literal(parser, &new->literal);

	err = parse_literal(parser, &new->literal) ?: parse_operator(parser, new) ?: parse_name(parser, new);
	if (!comparison__is_equality(new))
		new->holds_for ^= ORDER_LESS | ORDER_GREATER;
	return err;
}

/* `joint` is the loosest operator that it may have outside brackets. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static int parse_expression(struct parser *parser, int joint)
{
	int err;

	if (joint != STEP_NOT) {
		err = parse_expression(parser, joint + 1);
		while (!err && accept(parser, joint == STEP_OR ? "or" : "and")) {
			err = parse_expression(parser, joint + 1);
			vec__push(&parser->condition->steps, joint);
		}
		return err;
	}
	if (++parser->nesting > MAX_NESTING)
		return fail(-EINVAL, "a condition may nest at most %d deep", MAX_NESTING);
	if (accept(parser, "not")) {
		err = parse_expression(parser, STEP_NOT);
		vec__push(&parser->condition->steps, STEP_NOT);
	} else if (accept(parser, "(")) {
		err = parse_expression(parser, STEP_OR);
		err = err ?: accept(parser, ")") ? 0 : expected(parser, "')'");
	} else {
		err = parse_comparison(parser);
	}
	parser->nesting--;
	return err;
}

int condition__parse(struct condition *condition, const char *text)
{
	struct parser parser = { condition, .at = text__skip_blanks(text) };
	int err;

	condition->text = text;
	err = parse_expression(&parser, STEP_OR);
	return err ?: *parser.at ? expected(&parser, "'and' or 'or'") : 0;
}

void condition__free(struct condition *condition)
{
	vec__for_each(&condition->comparisons, comparison) {
		free(comparison->name);
		free(comparison->literal.text);
	}
	vec__free(&condition->comparisons);
	vec__free(&condition->steps);
}

bool condition__holds(const struct condition *condition, const bool *results)
{
	u32 stack = 0; /* of bits, with the top one lowest */

	vec__for_each(&condition->steps, step) {
		if (*step == STEP_NOT)
			stack ^= 1;
		else if (*step == STEP_AND)
			stack = stack >> 1 & (stack | ~1U);
		else if (*step == STEP_OR)
			stack = stack >> 1 | (stack & 1);
		else
			stack = stack << 1 | results[*step];
	}
	return stack & 1;
}
