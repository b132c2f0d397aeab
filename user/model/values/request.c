// SPDX-License-Identifier: MIT
#include "model/values/request.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

/* Returns its index. */
static int add_path(struct value_request *request, const struct value_path *path)
{
	vec__for_each(&request->paths, known)
		if (value__is_same_path(known->name, path->name))
			return (int)(known - request->paths.items);
	if (request->paths.len == MAX_PATHS)
		return fail(-EINVAL, "at most %d different paths can be read", MAX_PATHS);
	vec__push(&request->paths, *path);
	vec__last(&request->paths)->name = xstrdup(path->name);
	return (int)request->paths.len - 1;
}

static int scan_path(struct value_request *request, struct scanner *scanner)
{
	struct value_path path;
	int err = path__parse(scanner, &path) ?: add_path(request, &path);

	free(path.name);
	return err;
}

/* Returns its list. */
static int add_pattern(struct value_request *request, const char *text, size_t len)
{
	cleanup(free) char *pattern = NULL;

	while (len && strchr(BLANKS, text[len - 1]))
		len--;
	pattern = xstrndup(text, len);
	vec__for_each(&request->patterns, known)
		if (!strcmp(*known, pattern))
			return (int)(known - request->patterns.items) + 1;
	if (request->patterns.len == MAX_READINGS - 1)
		return fail(-EINVAL, "-A and -R take at most %d different patterns",
			    MAX_READINGS - 1);
	vec__push(&request->patterns, take(pattern));
	return (int)request->patterns.len;
}

static int add_paths(struct value_request *request, struct scanner *scanner, struct value_want want)
{
	do {
		struct scanner start = *scanner;
		int path = scan_path(request, scanner);

		if (path < 0)
			return path;
		if (!want.at_return && path__is_of_result(&request->paths.items[path]))
			return scanner__expected(&start, "an argument, since only -R has retval,");
		want.path = path;
		vec__push(&request->wants, want);
		while (scanner__accept(scanner, ",") || scanner__accept(scanner, ";"))
			;
	} while (*scanner->at && strchr(LIST_SEPARATORS, scanner->at[-1]));
	return *scanner->at ? scanner__expected(scanner, "a comma") : 0;
}

int value_request__add(struct value_request *request, const char *text, bool at_return)
{
	struct scanner scanner = scanner__of(text);
	const char *sign = strchrnul(text, '@');
	int list = sign > scanner.at ? add_pattern(request, scanner.at, sign - scanner.at)
				     : scanner__expected(&scanner, "the pattern of a function");
	struct value_want want = { list, EVERY_ARGUMENT, .at_return = at_return };

	if (list < 0)
		return list;
	if (*sign || at_return) {
		scanner = *sign ? (struct scanner){ text, text__skip_blanks(sign + 1) }
				: scanner__of("retval");
		return add_paths(request, &scanner, want);
	}
	vec__push(&request->wants, want);
	return 0;
}

void value_request__add_arguments(struct value_request *request)
{
	vec__push(&request->wants, (struct value_want){ .path = EVERY_ARGUMENT });
}

/* Leaves the literal in nanoseconds. */
static int check_duration(const struct scanner *place, struct literal *literal)
{
	cleanup(free) char *one = NULL;
	u64 ns = 1;

	if (literal->kind == LITERAL_NUMBER && *literal->text)
		one = xasprintf("1%s", literal->text);
	if (literal->kind != LITERAL_NUMBER ||
	    (one ? units__parse_time(one, &ns) : literal->number))
		return scanner__expected(place, "a time with its unit, such as 5ms,");
	literal->number *= ns;
	return 0;
}

static int add_comparison(struct value_request *request, struct comparison *comparison)
{
	struct scanner place = { request->condition.text, comparison->literal.place };
	int path;

	if (!strcmp(comparison->name, "duration"))
		return check_duration(&place, &comparison->literal) ?: THE_DURATION;
	if (comparison->literal.kind == LITERAL_NUMBER && *comparison->literal.text)
		return scanner__expected(&place, "a plain number, since only duration has a unit,");
	place = scanner__of(comparison->name);
	path = scan_path(request, &place);
	if (path >= 0)
		vec__push(&request->wants,
			  (struct value_want){ 0, path,
					       path__is_of_result(&request->paths.items[path]),
					       .unasked = true });
	return path;
}

int value_request__set_condition(struct value_request *request, const char *text)
{
	struct condition *condition = &request->condition;
	int err = condition__parse(condition, text, NAMES_ARE_PATHS);

	for (size_t i = 0; err >= 0 && i < condition->comparisons.len; i++)
		request->compared[i] = err =
			add_comparison(request, &condition->comparisons.items[i]);
	return MIN(err, 0);
}

int value_request__set_group(struct value_request *request, const char *text)
{
	struct scanner scanner = scanner__of(text);
	int path = scan_path(request, &scanner);

	if (path < 0 || *scanner.at)
		return path < 0 ? path : scanner__expected(&scanner, "the end of the one path");
	request->group = request->paths.items[path].name;
	request->groups_at_return = path__is_of_result(&request->paths.items[path]);
	vec__push(&request->wants,
		  (struct value_want){ 0, path, .at_return = request->groups_at_return });
	return 0;
}

void value_request__free(struct value_request *request)
{
	vec__for_each(&request->paths, path)
		free(path->name);
	vec__for_each(&request->patterns, pattern)
		free(*pattern);
	vec__free(&request->paths);
	vec__free(&request->patterns);
	vec__free(&request->wants);
	vec__free(&request->within);
	condition__free(&request->condition);
}

const char *value_request__option(const struct value_request *request, size_t pattern)
{
	vec__for_each(&request->wants, want)
		if (want->list == pattern + 1)
			return want->at_return ? "-R" : "-A";
	return "-A";
}

bool value_request__reads_results(const struct value_request *request)
{
	vec__for_each(&request->wants, want)
		if (want->at_return)
			return true;
	return false;
}

u32 value_request__late_tests(const struct value_request *request)
{
	u32 tests = 0;

	for (size_t i = 0; i < request->condition.comparisons.len; i++)
		if (request->compared[i] == THE_DURATION ||
		    path__is_of_result(&request->paths.items[request->compared[i]]))
			tests |= 1U << i;
	return tests;
}
