// SPDX-License-Identifier: MIT
/* The options that choose what is read, what of it is shown, and where it goes. */
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "cmd/groups.h"

static int parse_range(const struct option *option, const char *text, void *field)
{
	struct filter *filter = container_of(field, struct filter, from_ns);
	cleanup(free) char *copy = xstrdup(text);
	char *to = copy;
	const char *from = strsep(&to, "~");
	int err;

	if (!to || (!*from && !*to))
		return fail(-EINVAL, "'%s' is not FROM~TO, like 1s~2.5s, 1s~ or ~2.5s", text);
	err = *from ? units__parse_time(from, &filter->from_ns) : 0;
	if (err || !*to)
		return err;
	err = units__parse_time(to, &filter->to_ns);
	if (!err && filter->to_ns <= filter->from_ns)
		return fail(-EINVAL, "'%s' does not end after it begins", text);
	return err;
}

/* No minimum is a fair thing to ask for, unlike no duration. */
static int parse_minimum(const struct option *option, const char *text, void *field)
{
	return units__parse_time(text, field);
}

static const struct option_type option_range = { .parse = parse_range };
static const struct option_type option_minimum = { .parse = parse_minimum };

const struct option filter_options[] = {
	{ OPTION("filter", 'F', "PAT", words, struct filter, only),
	  .help = "Only these functions and what they call; PAT is a glob on a name or on any "
		  "dotted suffix of it" },
	{ OPTION("notrace", 'N', "PAT", words, struct filter, drop),
	  .help = "Drop these functions and what they call" },
	{ OPTION("hide", 'H', "PAT", words, struct filter, hide),
	  .help = "Hide these functions; what they call moves up a level" },
	{ OPTION("depth", 'D', "N", count, struct filter, max_depth), .help = "At most N levels" },
	{ OPTION("time-filter", 't', "TIME", minimum, struct filter, min_duration_ns),
	  .help = "Only calls, waits, system calls, collections and imports that took at least "
		  "this long" },
	{ OPTION("tid", 0, "TID,...", ids, struct filter, tids), .help = "Only these threads" },
	{ OPTION("time-range", 'r', "FROM~TO", range, struct filter, from_ns),
	  .help = "Only this stretch, counted from the start; either end may be left out" },
	{},
};

static const char *const color_names[] = { "auto", "always", "never", NULL };

const struct option display_options[] = {
	{ OPTION("nest-libcall", 0, NULL, flag, struct display_opts, nest_libcall),
	  .excludes = "no-libcall",
	  .help = "Show the inside of library calls, imports and start-up" },
	{ OPTION("no-libcall", 0, NULL, flag, struct display_opts, no_libcall), .excludes = "json",
	  .help = "Show your own code only" },
	{ OPTION("srcline", 0, NULL, flag, struct display_opts, srcline),
	  .help = "Show source locations" },
	{ OPTION("color", 0, "WHEN", choice, struct display_opts, color), .choices = color_names,
	  .help = "When to use colour; auto colours a terminal, unless NO_COLOR is set" },
	{},
};

const struct option output_options[] = {
	{ OPTION("output", 'o', "FILE", path, struct output_opts, path),
	  .help = "Write to this file instead of stdout" },
	{ OPTION("json", 0, NULL, flag, struct output_opts, json), .help = "Write JSON Lines" },
	{ OPTION("no-pager", 0, NULL, flag, struct output_opts, no_pager),
	  .help = "Do not page long output" },
	{},
};

const struct option input_options[] = {
	{ .name = "input",
	  .letter = 'i',
	  .value = "FILE",
	  .type = &option_path,
	  .excludes = ANY_TARGET,
	  .help = "The recording to read; the default is " DEFAULT_RECORDING ", and - is stdin" },
	{},
};
