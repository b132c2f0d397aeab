// SPDX-License-Identifier: MIT
/* The options that ask for the values of calls. */
#include "cmd/options/groups.h"

static int parse_argument(const struct option *option, const char *text, void *field)
{
	return value_request__add(field, text, false);
}

static int parse_result(const struct option *option, const char *text, void *field)
{
	return value_request__add(field, text, true);
}

static int parse_condition(const struct option *option, const char *text, void *field)
{
	return value_request__set_condition(field, text);
}

static int parse_group(const struct option *option, const char *text, void *field)
{
	return value_request__set_group(field, text);
}

static void release(void *field)
{
	value_request__free(field);
}

static const struct option_type option_argument = { parse_argument, release, .repeatable = true };
static const struct option_type option_result = { parse_result, release, .repeatable = true };
static const struct option_type option_condition = { parse_condition, .release = release };
static const struct option_type option_group_path = { parse_group, .release = release };

const struct option value_options[] = {
	{ OPTION("argument", 'A', "PAT[@PATH,...]", argument, struct filter, values),
	  .excludes = WITHOUT_CALL_PROBES, .needs = ANY_TARGET,
	  .help = "Read these at the entry of those functions, as in 'checkout@order.id,len(rows)'; "
		  "the default is every argument" },
	{ OPTION("retval", 'R', "PAT[@PATH,...]", result, struct filter, values),
	  .excludes = WITHOUT_CALL_PROBES, .needs = ANY_TARGET,
	  .help = "Read these as those functions return; the default is retval" },
	{ OPTION("if", 0, "COND", condition, struct filter, values),
	  .excludes = WITHOUT_CALL_PROBES, .needs = "filter",
	  .help = "Only the calls of -F for which this holds, such as 'retval is None or duration > 5ms'" },
	{ OPTION("within", 0, "PAT", words, struct filter, values.within),
	  .excludes = WITHOUT_CALL_PROBES, .needs = "filter",
	  .help = "Only the calls of -F that are made inside these functions" },
	{ OPTION("group-by", 0, "PATH", group_path, struct filter, values),
	  .excludes = WITHOUT_CALL_PROBES, .needs = "filter",
	  .help = "A row for each value of this in the calls of -F" },
	{},
};
