/* SPDX-License-Identifier: MIT */
/*
 * The option tables that commands share, and the structs that they fill. A command names the ones
 * it wants:
 *
 *	{ TARGET_GROUP(struct my_args, capture.target), .required = ANY_TARGET },
 *	{ CAPTURE_GROUP(struct my_args, capture), .only = "duration native-stacks" },
 */
#pragma once

#include <math.h>

#include "capture/capture.h"
#include "cmd/options/option.h"

#define DEFAULT_RECORDING   "pybpftrace.data"
#define DEFAULT_SAMPLE_HZ   99
#define ANY_TARGET	    "pid all cgroup command"
#define WITHOUT_CALL_PROBES "sample no-calls"
#define LIVE_TARGET	    "all cgroup command" /* -p also picks processes of a recording */

/* What --max-overhead 0 stores, since a field that is 0 gets the target's default. */
#define NO_OVERHEAD_LIMIT INFINITY

enum color_choice {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

struct display_opts {
	bool srcline, wall_clock;
	enum color_choice color;
};

struct output_opts {
	const char *path; /* NULL for stdout */
	bool json;
	bool no_pager;
};

extern const struct option_type option_new_recording; /* const char *: where to write one */

extern const struct option target_options[];	/* struct target */
extern const struct option process_options[];	/* struct run_opts, in a command that only reads */
extern const struct option capture_options[];	/* struct capture_opts */
extern const struct option filter_options[];	/* struct filter */
extern const struct option value_options[];	/* struct filter */
extern const struct option library_options[];	/* struct filter */
extern const struct option times_options[];	/* bool */
extern const struct option display_options[];	/* struct display_opts */
extern const struct option output_options[];	/* struct output_opts */
extern const struct option input_options[];	/* const char * */
extern const struct option recording_options[]; /* struct run_opts: to write one or to read one */

#define GROUP(title_, table, owner, field) \
	.title = (title_), .options = (table), .offset = offsetof(owner, field)

#define TARGET_GROUP(owner, field) GROUP("Target", target_options, owner, field)
#define CAPTURE_GROUP(owner, field) \
	GROUP("Capture", capture_options, owner, field), .excludes = "input"
#define FILTER_GROUP(owner, field)    GROUP("Filters", filter_options, owner, field)
#define VALUE_GROUP(owner, field)     GROUP("Values", value_options, owner, field)
#define LIBRARY_GROUP(owner, field)   GROUP("Libraries", library_options, owner, field)
#define TIMES_GROUP(owner, field)     GROUP("Times", times_options, owner, field)
#define DISPLAY_GROUP(owner, field)   GROUP("Display", display_options, owner, field)
#define OUTPUT_GROUP(owner, field)    GROUP("Output", output_options, owner, field)
#define INPUT_GROUP(owner, field)     GROUP("Input", input_options, owner, field)
#define RECORDING_GROUP(owner, field) GROUP("Recording", recording_options, owner, field)

static inline bool target__is_given(const struct target *target)
{
	return target->pids.len || target->command || target->all || target->cgroup;
}
