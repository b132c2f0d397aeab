// SPDX-License-Identifier: MIT
#include "model/filter/filter.h"

#include <fnmatch.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#define NEAR_NAMES 3

/* Empty after the last. */
static const char *next_suffix(const char *name)
{
	const char *dot = strchrnul(name, '.');

	return *dot ? dot + 1 : dot;
}

static bool glob_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

bool pattern__matches_name(const char *pattern, const char *name)
{
	do {
		if (glob_matches(pattern, name))
			return true;
	} while (*(name = next_suffix(name)));
	return false;
}

/* Only a pattern with a number tells "<lambda>#2" from "<lambda>". */
static char *without_number(const char *name, const char *pattern)
{
	const char *number = strchr(pattern, '#') ? NULL : strrchr(name, '#');

	if (!number || !number[1] || number[1 + strspn(number + 1, "0123456789+")])
		return NULL;
	return xasprintf("%.*s", (int)(number - name), name);
}

bool pattern__matches(const char *pattern, const struct function *function)
{
	cleanup(free) char *plain = without_number(function->name, pattern);
	const char *name = plain ?: function->name;
	size_t len = strlen(function->module);

	/* The main script's module must be spelt out, or "_*" would match all of the script. */
	if (text__starts_with(name, MAIN_PREFIX))
		name += strlen(MAIN_PREFIX);
	if (pattern__matches_name(pattern, name))
		return true;
	return len && !strncmp(pattern, function->module, len) && pattern[len] == '.' &&
	       !text__starts_with(name, function->module) && glob_matches(pattern + len + 1, name);
}

static bool any_matches(const pattern_list *patterns, const struct function *function)
{
	vec__for_each(patterns, pattern)
		if (pattern__matches(*pattern, function))
			return true;
	return false;
}

/* Native frames are only there because the user asked for them. */
static bool is_library(const struct function *function)
{
	return function->origin != ORIGIN_OWN && function->kind < FRAME_NATIVE;
}

unsigned int filter__verdict(const struct filter *filter, const struct function *function)
{
	bool only = any_matches(&filter->only, function);
	bool folded = filter->libcalls == LIBCALLS_NONE && !only && is_library(function);

	return (only ? VERDICT_ONLY : 0) |
	       (any_matches(&filter->values.within, function) ? VERDICT_WITHIN : 0) |
	       (any_matches(&filter->drop, function) ? VERDICT_DROP : 0) |
	       (folded || any_matches(&filter->hide, function) ? VERDICT_HIDE : 0);
}

bool filter__is_empty(const struct filter *filter)
{
	return !filter->only.len && !filter->drop.len && !filter->hide.len && !filter->max_depth &&
	       !filter->min_duration_ns && !filter->tids.len &&
	       !time_range__is_given(&filter->range) && filter->libcalls != LIBCALLS_NONE;
}

bool filter__wants_thread(const struct filter *filter, u32 tid)
{
	vec__for_each(&filter->tids, wanted)
		if (*wanted == tid)
			return true;
	return !filter->tids.len;
}

struct filter filter__keeping_callers(const struct filter *filter)
{
	struct filter wider = *filter;

	/* Depth counts from the -F match, and a hidden match could not be found again. */
	if (filter->only.len) {
		wider.only = wider.hide = (pattern_list){};
		wider.max_depth = 0;
		wider.libcalls = LIBCALLS_NEST;
	}
	return wider;
}

void filter__mark_profile(const struct filter *filter, struct profile *profile)
{
	profile->unfolded = filter->libcalls == LIBCALLS_NEST;
	profile->focused = filter->only.len;
	profile->grouped = filter->values.group;
}

struct near_name {
	const char *name;
	size_t distance;
	bool own;
};

/* SIZE_MAX if the name is nothing like the pattern. */
static size_t distance_to(const char *pattern, const char *name)
{
	size_t len = strlen(pattern), limit = len / 3 + 1, best = SIZE_MAX;
	const char *last = strrchr(pattern, '.');

	/* The right function in the wrong module, or a part of a name. */
	if ((last && text__ends_with(name, last)) || (last && !strcmp(name, last + 1)) ||
	    (len > 2 && strcasestr(name, pattern)))
		best = limit;
	for (const char *suffix = name; *suffix; suffix = next_suffix(suffix)) {
		size_t distance =
			strlen(suffix) > len + limit ? SIZE_MAX : text__distance(pattern, suffix);

		if (distance <= limit)
			best = MIN(best, distance);
	}
	return best;
}

static int nearest_first(const void *left, const void *right)
{
	const struct near_name *a = left, *b = right;

	return COMPARE(a->distance, b->distance) ?: COMPARE(b->own, a->own) ?: strcmp(a->name, b->name);
}

static void put_near_names(struct strbuf *out, const char *pattern, const struct catalog *catalog)
{
	scoped(vec__release) VEC(struct near_name) near = {};
	size_t shown = 0;

	for (function_ref ref = 1; ref < catalog__function_count(catalog); ref++) {
		const struct function *function = catalog__function(catalog, ref);
		struct near_name name = { function->name, distance_to(pattern, function->name),
					  function->origin == ORIGIN_OWN };

		if (name.distance != SIZE_MAX)
			vec__push(&near, name);
	}
	vec__sort(&near, nearest_first);
	for (size_t i = 0; i < near.len && shown < NEAR_NAMES; i++)
		if (!i || near.items[i].name != near.items[i - 1].name)
			strbuf__printf(out, "%s%s",
				       shown++ ? ", " : "; near names: ", near.items[i].name);
}

static bool matches_any_function(const char *pattern, const struct catalog *catalog)
{
	for (function_ref ref = 0; ref < catalog__function_count(catalog); ref++)
		if (pattern__matches(pattern, catalog__function(catalog, ref)))
			return true;
	return false;
}

void patterns__report_unmatched(const pattern_list *patterns, const char *option,
				const struct catalog *catalog)
{
	vec__for_each(patterns, pattern) {
		scoped(strbuf__free) struct strbuf hints = {};
		const char *separator = strpbrk(*pattern, LIST_SEPARATORS "|");

		if (matches_any_function(*pattern, catalog))
			continue;
		if (separator)
			strbuf__printf(
				&hints,
				"; '%c' does not separate patterns, so give %s once for each",
				*separator, option);
		put_near_names(&hints, *pattern, catalog);
		notify("%s '%s' matched no function%s", option, *pattern, strbuf__str(&hints));
	}
}

static bool matches_any_module(const char *pattern, const struct catalog *catalog)
{
	for (function_ref ref = 1; ref < catalog__function_count(catalog); ref++) {
		const struct function *function = catalog__function(catalog, ref);

		if (module__matches(pattern, function->module, function->file))
			return true;
	}
	return false;
}

static bool has_only_libraries(const struct catalog *catalog)
{
	for (function_ref ref = 1; ref < catalog__function_count(catalog); ref++)
		if (catalog__function(catalog, ref)->origin == ORIGIN_OWN)
			return false;
	return catalog__function_count(catalog) > 1;
}

void filter__report_unmatched(const struct filter *filter, const struct catalog *catalog)
{
	patterns__report_unmatched(&filter->only, "-F", catalog);
	patterns__report_unmatched(&filter->drop, "-N", catalog);
	patterns__report_unmatched(&filter->hide, "-H", catalog);
	patterns__report_unmatched(&filter->values.within, "--within", catalog);
	for (size_t i = 0; i < filter->values.patterns.len; i++)
		patterns__report_unmatched(
			&(pattern_list){ (const char **)&filter->values.patterns.items[i],
					 .len = 1 },
			value_request__option(&filter->values, i), catalog);
	vec__for_each(&filter->own, pattern)
		if (!matches_any_module(*pattern, catalog))
			notify("--own '%s' matched no module; it takes the name that is imported",
			       *pattern);
	if (filter->libcalls == LIBCALLS_NONE && !filter->own.len && has_only_libraries(catalog))
		notify("--no-libcall found no code of your own; if that is installed, name it with --own");
}
