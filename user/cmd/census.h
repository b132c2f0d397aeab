/* SPDX-License-Identifier: MIT */
/* The Python processes that a target covers right now, for the commands that attach no probes. */
#pragma once

#include "base/strbuf.h"
#include "cmd/options/groups.h"
#include "python/live/interpreters.h"
#include "view/output.h"

struct census_args {
	struct target target;
	struct display_opts display;
	struct output_opts output;
	enum probe_source wish;
};

/* The option groups that fill the above. Nothing is launched. */
#define CENSUS_GROUPS(required_)                                                 \
	{ TARGET_GROUP(struct census_args, target), .except = "command user",    \
	  .required = (required_) },                                             \
		{ DISPLAY_GROUP(struct census_args, display), .only = "color" }, \
	{                                                                        \
		OUTPUT_GROUP(struct census_args, output)                         \
	}

struct census_entry {
	struct py_process process; /* without an interpreter if there is a reason */
	char *reason;
};

struct census {
	const struct census_args *args;
	VEC(struct census_entry) entries; /* by pid */
	u32 denied; /* processes that were not named, and that the tracer may not look at */
};

/*
 * Takes the census, has `print` write the results, and returns the exit status. No target stands
 * for -a. A process that runs no Python has an entry only if it was named, and no other process has
 * one.
 */
int census__run(const struct census_args *args,
		int (*print)(const struct census *census, struct output *out));

/* Appends its command line, as raw bytes with spaces between the words. */
void census_entry__put_command(const struct census_entry *entry, struct strbuf *out);
