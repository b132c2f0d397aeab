// SPDX-License-Identifier: MIT
#include "model/values/condition.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#define MAX_NESTING 16

#define ORDER_ANY (ORDER_LESS | ORDER_EQUAL | ORDER_GREATER)

struct parser {
	struct condition *condition;
	struct scanner scanner;
	enum condition_names names;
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

static bool is_at_keyword(struct scanner scanner)
{
	return scanner__accept(&scanner, "and") || scanner__accept(&scanner, "or") ||
	       scanner__accept(&scanner, "is") || scanner__accept(&scanner, "not");
}

static int parse_string(struct scanner *scanner, struct literal *literal)
{
	scoped(strbuf__free) struct strbuf text = {};
	int err;

	literal->kind = *scanner->at == 'b' ? LITERAL_BYTES : LITERAL_STRING;
	scanner->at += literal->kind == LITERAL_BYTES;
	err = scanner__string(scanner, &text);
	literal->text = xstrdup(strbuf__str(&text));
	return err;
}

/* A comma is taken as tables print it: before three digits. */
static bool groups_digits(const char *at)
{
	return *at == '_' || (*at == ',' && strspn(at + 1, "0123456789") == 3);
}

/* As in 1e6, 2.5E-3 and 0xff. */
static size_t other_notation(const char *at, const char *digits)
{
	size_t sign = *at && (at[1] == '-' || at[1] == '+');

	if (tolower((u8)*at) == 'x' && !strcmp(digits + (*digits == '-'), "0"))
		return isxdigit((u8)at[1]) ? 1 + strspn(at + 1, "0123456789abcdefABCDEF") : 0;
	if (tolower((u8)*at) == 'e' && isdigit((u8)at[1 + sign]))
		return 1 + sign + strspn(at + 1 + sign, "0123456789");
	return 0;
}

static int parse_number(struct scanner *scanner, struct literal *literal)
{
	scoped(strbuf__free) struct strbuf digits = {};
	const char *unit;
	size_t more;
	char *end;

	do {
		strbuf__putc(&digits, *scanner->at++);
		scanner->at += groups_digits(scanner->at);
	} while (isdigit((u8)*scanner->at) || *scanner->at == '.');
	more = other_notation(scanner->at, strbuf__str(&digits));
	strbuf__put(&digits, scanner->at, more);
	literal->number = strtold(strbuf__str(&digits), &end);
	if (*end)
		return scanner__expected(scanner, "a number");
	/* As Python has it, so that 0.1 equals the float of that name. */
	if (strchr(digits.data, '.') || (more && tolower((u8)*scanner->at) == 'e'))
		literal->number = strtod(digits.data, NULL);
	else if (!more)
		literal->digits = xstrdup(digits.data + (*digits.data == '+'));
	unit = scanner->at = text__skip_blanks(scanner->at + more);
	literal->text = xstrndup(unit, is_at_keyword(*scanner) ? 0 : scanner__word(scanner, "%"));
	return 0;
}

static bool is_at_number(const struct scanner *scanner)
{
	return *scanner->at && strchr("+-.0123456789", *scanner->at);
}

static bool is_at_string(struct scanner scanner)
{
	scanner.at += *scanner.at == 'b';
	return scanner__is_at_string(&scanner);
}

static bool accept_constant(struct scanner *scanner, struct literal *literal)
{
	bool is_none = scanner__accept(scanner, "None");

	literal->kind = is_none ? LITERAL_NONE : LITERAL_BOOL;
	literal->number = !is_none && scanner__accept(scanner, "True");
	return is_none || literal->number || scanner__accept(scanner, "False");
}

static bool is_at_literal(struct scanner scanner)
{
	return is_at_number(&scanner) || is_at_string(scanner) ||
	       accept_constant(&scanner, &(struct literal){});
}

/* A type goes by its name, so that needs no quotes. */
static int parse_literal(struct scanner *scanner, struct comparison *comparison)
{
	struct literal *literal = &comparison->literal;

	literal->place = scanner->at;
	if (is_at_string(*scanner))
		return parse_string(scanner, literal);
	if (is_at_number(scanner))
		return parse_number(scanner, literal);
	if (comparison->name && text__starts_with(comparison->name, "type(") &&
	    !is_at_literal(*scanner) && scanner__is_at_name(scanner)) {
		literal->kind = LITERAL_STRING;
		literal->text = xstrndup(literal->place, scanner__word(scanner, ""));
		return 0;
	}
	return accept_constant(scanner, literal)
		       ? 0
		       : scanner__expected(scanner, "a number, or a text in quotes,");
}

static int parse_name(struct parser *parser, struct comparison *comparison)
{
	struct scanner *scanner = &parser->scanner;
	const char *start = scanner->at;
	struct value_path path;
	int err;

	if (!scanner__is_at_name(scanner) || is_at_keyword(*scanner))
		return scanner__expected(scanner, "a name");
	if (parser->names == NAMES_ARE_COLUMNS) {
		comparison->name = xstrndup(start, scanner__word(scanner, "%-"));
		return 0;
	}
	err = path__parse(scanner, &path);
	comparison->name = path.name;
	return err;
}

static int parse_operator(struct scanner *scanner, struct comparison *comparison)
{
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (!scanner__accept(scanner, operators[i].spelling))
			continue;
		comparison->holds_for = operators[i].holds_for;
		comparison->by_identity = isalpha((u8)*operators[i].spelling);
		if (comparison->by_identity && scanner__accept(scanner, "not"))
			comparison->holds_for ^= ORDER_ANY;
		return 0;
	}
	return scanner__expected(scanner, "one of == != < <= > >=");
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
	if (!is_at_literal(parser->scanner))
		return parse_name(parser, new) ?: parse_operator(&parser->scanner, new) ?: parse_literal(&parser->scanner, new);

	err = parse_literal(&parser->scanner, new) ?: parse_operator(&parser->scanner, new) ?: parse_name(parser, new);
	if (!logic__is_equality(new->holds_for))
		new->holds_for ^= ORDER_LESS | ORDER_GREATER;
	return err;
}

/* `joint` is the loosest operator that it may have outside brackets. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static int parse_expression(struct parser *parser, int joint)
{
	int err;

	if (joint != LOGIC_NOT) {
		err = parse_expression(parser, joint + 1);
		while (!err &&
		       scanner__accept(&parser->scanner, joint == LOGIC_OR ? "or" : "and")) {
			err = parse_expression(parser, joint + 1);
			vec__push(&parser->condition->steps, joint);
		}
		return err;
	}
	if (++parser->nesting > MAX_NESTING)
		return fail(-EINVAL, "a condition may nest at most %d deep", MAX_NESTING);
	if (scanner__accept(&parser->scanner, "not")) {
		err = parse_expression(parser, LOGIC_NOT);
		vec__push(&parser->condition->steps, LOGIC_NOT);
	} else if (scanner__accept(&parser->scanner, "(")) {
		err = parse_expression(parser, LOGIC_OR);
		err = err
			      ?: scanner__accept(&parser->scanner, ")")
				 ? 0
				 : scanner__expected(&parser->scanner, "')'");
	} else {
		err = parse_comparison(parser);
	}
	parser->nesting--;
	return err;
}

int condition__parse(struct condition *condition, const char *text, enum condition_names names)
{
	struct parser parser = { condition, scanner__of(text), names, 0 };
	int err;

	condition->text = text;
	err = parse_expression(&parser, LOGIC_OR);
	return err ?: *parser.scanner.at ? scanner__expected(&parser.scanner, "'and' or 'or'") : 0;
}

void condition__free(struct condition *condition)
{
	vec__for_each(&condition->comparisons, comparison) {
		free(comparison->name);
		free(comparison->literal.text);
		free(comparison->literal.digits);
	}
	vec__free(&condition->comparisons);
	vec__free(&condition->steps);
}

static u32 order_of(int sign)
{
	return number__compare(sign, 0);
}

/* UTF-8 sorts as its characters do. */
static u32 compare_texts(const struct call_value *value, const char *literal)
{
	if (!value->length)
		return order_of(strcmp(value->text, literal));
	if (!text__starts_with(literal, value->text) || !strcmp(value->text, literal))
		return order_of(strcmp(value->text, literal) ?: 1);
	return 0;
}

/* Whole numbers that are too long for a long double to tell apart have the same sign. */
static u32 compare_numbers(const struct call_value *value, const struct literal *literal)
{
	const char *digits = literal->digits;
	long double number = value->kind == VALUE_BOOL	  ? *value->text == 'T'
			     : value->kind == VALUE_FLOAT ? strtod(value->text, NULL)
							  : strtold(value->text, NULL);
	u32 order = number__compare(number, literal->number);
	int sign;

	if (order != ORDER_EQUAL || value->kind != VALUE_INT || !digits ||
	    (number < UINT32_MAX && -number < UINT32_MAX))
		return order;
	sign = COMPARE(strlen(value->text), strlen(digits)) ?: strcmp(value->text, digits);
	return order_of(number < 0 ? -sign : sign);
}

u32 value__compare(const struct call_value *value, const struct comparison *comparison)
{
	const struct literal *literal = &comparison->literal;
	bool is_number = value->kind >= VALUE_BOOL && value->kind <= VALUE_FLOAT;

	if (value->kind == VALUE_UNREADABLE)
		return 0;
	if (literal->kind == LITERAL_NONE)
		return value->kind == VALUE_NONE ? ORDER_EQUAL : ORDER_UNEQUAL;
	if (literal->kind == LITERAL_BOOL && comparison->by_identity && value->kind != VALUE_BOOL)
		return ORDER_UNEQUAL;
	if (value->kind == VALUE_OBJECT)
		return 0;
	if (literal->kind == LITERAL_STRING || literal->kind == LITERAL_BYTES)
		return value->kind == (literal->kind == LITERAL_STRING ? VALUE_STR : VALUE_BYTES)
			       ? compare_texts(value, literal->text)
			       : ORDER_UNEQUAL;
	return is_number ? compare_numbers(value, literal) : ORDER_UNEQUAL;
}

struct truths condition__judge(const struct condition *condition, struct truths results)
{
	struct truths stack = {};

	vec__for_each(&condition->steps, step)
		logic__step(&stack, &results, *step);
	return (struct truths){ stack.holds & 1, stack.fails & 1 };
}
