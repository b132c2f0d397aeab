// SPDX-License-Identifier: MIT
#include "model/values/path.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"

#define MAX_INDEX (INT64_C(1) << 60) /* what two of an int's digits hold */

struct parser {
	struct scanner *scanner;
	struct value_path *path;
	struct strbuf name;
};

int path_key__from_text(struct path_key *key, const char *text)
{
	u32 characters[sizeof(key->bytes)], highest = 0;
	size_t len = 0, size;

	for (size_t left = strlen(text); left; text += size, left -= size) {
		if (len == ARRAY_SIZE(characters))
			return -E2BIG;
		size = text__decode(text, left, &characters[len]);
		if (!size)
			return -EILSEQ;
		highest = MAX(highest, characters[len]);
		len++;
	}
	*key = (struct path_key){ .width = highest > UINT16_MAX ? 4 : highest > UINT8_MAX ? 2 : 1 };
	if (len * key->width > sizeof(key->bytes))
		return -E2BIG;
	for (size_t i = 0; i < len; i++, key->size += key->width)
		memcpy(key->bytes + key->size, &characters[i], key->width);
	return 0;
}

static int set_key(const struct scanner *place, struct path_step *step, const char *text)
{
	int err = path_key__from_text(&step->key, text);

	if (err)
		return scanner__expected(place, err == -E2BIG
							? "a name or a key of at most 64 bytes"
							: "text in UTF-8");
	return 0;
}

static int parse_name(struct parser *parser, struct path_step *step, const char *what)
{
	struct scanner start = *parser->scanner;
	size_t at = parser->name.len;

	if (!scanner__is_at_name(&start))
		return scanner__expected(&start, what);
	strbuf__put(&parser->name, start.at, scanner__word(parser->scanner, ""));
	return set_key(&start, step, parser->name.data + at);
}

static int parse_index(struct parser *parser, struct path_step *step)
{
	char *end;

	step->kind = STEP_INDEX;
	step->index = strtoll(parser->scanner->at, &end, 10);
	if (end == parser->scanner->at || step->index <= -MAX_INDEX || step->index >= MAX_INDEX)
		return scanner__expected(parser->scanner, "an index of at most 18 digits");
	strbuf__printf(&parser->name, "%" PRId64, (s64)step->index);
	parser->scanner->at = text__skip_blanks(end);
	return 0;
}

/* A word without quotes is what a shell leaves of one that had them. */
static int parse_subscript(struct parser *parser, struct path_step *step)
{
	scoped(strbuf__free) struct strbuf key = {};
	struct scanner *scanner = parser->scanner, start = *scanner;
	int err;

	if (*start.at == '-' || *start.at == '+' || isdigit((u8)*start.at))
		return parse_index(parser, step);
	if (scanner__is_at_name(scanner)) {
		strbuf__put(&key, start.at, scanner__word(scanner, "-."));
		strbuf__printf(&parser->name, "\"%s\"", key.data);
		return set_key(&start, step, key.data);
	}
	if (!scanner__is_at_string(scanner))
		return scanner__expected(scanner, "an index, or a key in quotes,");
	err = scanner__string(scanner, &key);
	if (err)
		return err;
	strbuf__put(&parser->name, start.at,
		    (char *)memrchr(start.at, *start.at, scanner->at - start.at) + 1 - start.at);
	return set_key(&start, step, strbuf__str(&key));
}

static bool is_named(const struct path_step *step, const char *name)
{
	return step->key.size == strlen(name) && !memcmp(step->key.bytes, name, step->key.size);
}

/* Returns 1 if there was none. */
static int parse_step(struct parser *parser, struct path_step *step)
{
	struct scanner *scanner = parser->scanner;
	int err;

	if (scanner__accept(scanner, ".")) {
		strbuf__putc(&parser->name, '.');
		step->kind = STEP_ATTRIBUTE;
		return parse_name(parser, step, "an attribute");
	}
	if (*scanner->at == '(')
		return scanner__expected(scanner, "no call, since no code is run,");
	if (!scanner__accept(scanner, "["))
		return 1;
	strbuf__putc(&parser->name, '[');
	step->kind = STEP_KEY;
	err = parse_subscript(parser, step);
	strbuf__putc(&parser->name, ']');
	return err ?: scanner__accept(scanner, "]") ? 0 : scanner__expected(scanner, "']'");
}

static int parse_steps(struct parser *parser)
{
	struct planned_path *plan = &parser->path->plan;
	int err = parse_name(parser, plan->steps, "an argument's name, or retval,");

	if (is_named(plan->steps, "retval"))
		plan->steps->kind = STEP_RESULT;
	for (plan->len = 1; !err;) {
		struct scanner start = *parser->scanner;
		const struct path_step *last = &plan->steps[plan->len - 1];
		struct path_step step = {};

		parser->path->ends[plan->len - 1] = parser->name.len;
		err = parse_step(parser, &step);
		if (err)
			break;
		if (step.kind == STEP_KEY && last->kind == STEP_ATTRIBUTE &&
		    is_named(last, "__dict__")) {
			step.kind = STEP_STORED;
			plan->len--;
		}
		if (plan->len == MAX_PATH_STEPS)
			return scanner__expected(&start, "the end of a path of at most 7 steps");
		plan->steps[plan->len++] = step;
	}
	return MIN(err, 0);
}

static enum path_wrap parse_wrap(struct parser *parser)
{
	static const char *const names[] = { [WRAP_LEN] = "len", [WRAP_TYPE] = "type" };

	for (enum path_wrap wrap = WRAP_LEN; wrap <= WRAP_TYPE; wrap++) {
		struct scanner ahead = *parser->scanner;

		if (scanner__accept(&ahead, names[wrap]) && scanner__accept(&ahead, "(")) {
			*parser->scanner = ahead;
			strbuf__printf(&parser->name, "%s(", names[wrap]);
			return wrap;
		}
	}
	return WRAP_NONE;
}

int path__parse(struct scanner *scanner, struct value_path *path)
{
	struct parser parser = { scanner, path, {} };
	int err;

	*path = (struct value_path){};
	path->plan.wrap = parse_wrap(&parser);
	path->start = parser.name.len;
	err = parse_steps(&parser);
	if (!err && path->plan.wrap && !scanner__accept(scanner, ")"))
		err = scanner__expected(scanner, "')'");
	strbuf__puts(&parser.name, path->plan.wrap ? ")" : "");
	path->name = strbuf__detach(&parser.name);
	return err;
}
