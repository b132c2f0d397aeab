// SPDX-License-Identifier: MIT
/* The options that choose what is read, what of it is shown, and where it goes. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cmd/run.h"
#include "export/export.h"
#include "store/chunk.h"

static int parse_range(const struct option *option, const char *text, void *field)
{
	return time_range__parse(field, text);
}

/* No minimum is a fair thing to ask for, unlike no duration. */
static int parse_minimum(const struct option *option, const char *text, void *field)
{
	return units__parse_time(text, field);
}

static const struct option_type option_range = { parse_range, .goes_on = time_range__goes_on };
static const struct option_type option_minimum = { parse_minimum, .goes_on = units__is_time_unit };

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
	{ OPTION("time-range", 'r', "FROM~TO", range, struct filter, range),
	  .help = "Only this stretch, counted from the start or in times of day; either end may be "
		  "left out" },
	{},
};

static int parse_modules(const struct option *option, const char *text, void *field)
{
	return patterns__add(field, text, strlen(text)) ? 0 : fail(-EINVAL, "the value is empty");
}

static void release_modules(void *field)
{
	vec__free_all((pattern_list *)field);
}

static const struct option_type option_modules = { parse_modules, release_modules,
						   .repeatable = true };

const struct option times_options[] = {
	{ .name = "measured",
	  .type = &option_flag,
	  .help = "Show the times of exact calls as measured, with the tracer's cost in them, and estimate none" },
	{},
};

const struct option library_options[] = {
	{ OPTION("own", 0, "PAT", modules, struct filter, own),
	  .help = "These modules or packages are your own code, wherever they are installed" },
	{ OPTION("no-libcall", 0, NULL, preset, struct filter, libcalls), .preset = LIBCALLS_NONE,
	  .help = "Show your own code only; a library's time goes to the function that called it" },
	{ OPTION("nest-libcall", 0, NULL, preset, struct filter, libcalls), .preset = LIBCALLS_NEST,
	  .excludes = "no-libcall",
	  .help = "Show every frame, also inside library calls, imports and start-up" },
	{},
};

static const char *const color_names[] = { "auto", "always", "never", NULL };

const struct option display_options[] = {
	{ OPTION("srcline", 0, NULL, flag, struct display_opts, srcline),
	  .help = "Show source locations" },
	{ OPTION("wall-clock", 0, NULL, flag, struct display_opts, wall_clock),
	  .help = "Show the time of day on each line" },
	{ OPTION("color", 0, "WHEN", choice, struct display_opts, color), .choices = color_names,
	  .help = "When to use colour; auto colours a terminal, unless NO_COLOR is set" },
	{},
};

/* Refuses a name that promises another format than the file would have. */
static int parse_new_recording(const struct option *option, const char *text, void *field)
{
	const struct export_format *format = export_format__for_path(text);

	if (!format)
		return option_path.parse(option, text, field);
	error__set("'%s' is named for the %s format, which only export writes", text, format->name);
	error__remedy("record to " DEFAULT_RECORDING ", then run 'pybpftrace export -o %s'", text);
	return -EINVAL;
}

/* Likewise, but .json is a fair name for what --json writes. */
static int parse_results(const struct option *option, const char *text, void *field)
{
	const struct export_format *format = export_format__for_path(text);

	if (format && !strcmp(format->suffix, ".json"))
		return option_path.parse(option, text, field);
	return parse_new_recording(option, text, field);
}

const struct option_type option_new_recording = { parse_new_recording, .hint = HINT_FILE };
static const struct option_type option_results = { parse_results, .hint = HINT_FILE };

const struct option output_options[] = {
	{ OPTION("output", 'o', "FILE", results, struct output_opts, path),
	  .help = "Write to this file instead of stdout" },
	{ OPTION("json", 0, NULL, flag, struct output_opts, json), .help = "Write JSON Lines" },
	{ OPTION("no-pager", 0, NULL, flag, struct output_opts, no_pager),
	  .help = "Do not page long output" },
	{},
};

/* As opposed to a program. One that is missing or empty can only be told by its name. */
static bool names_recording(const char *word)
{
	struct stat file;
	bool exists = !stat(word, &file);
	cleanup(close) int fd =
		exists && S_ISREG(file.st_mode) ? open(word, O_RDONLY | O_CLOEXEC) : -1;

	if (!strcmp(word, "-") || (exists && S_ISFIFO(file.st_mode)))
		return true;
	if (fd >= 0 && chunk__has_magic(fd))
		return true;
	return (text__ends_with(word, ".data") || text__ends_with(word, ".data.old")) &&
	       access(word, X_OK);
}

const struct option input_options[] = {
	{ .name = "input",
	  .letter = 'i',
	  .value = "FILE",
	  .type = &option_path,
	  .recognises = names_recording,
	  .precedes = "diff",
	  .excludes = LIVE_TARGET " no-follow",
	  .help = "The recording to read; the default is " DEFAULT_RECORDING
		  ", and - is stdin. FILE alone does the same" },
	{},
};

/* With no input, pids would be a target. */
static int parse_recorded_pids(const struct option *option, const char *text, void *field)
{
	struct run_opts *opts = container_of(field, struct run_opts, capture.target.pids);

	opts->input = opts->input ?: DEFAULT_RECORDING;
	return option_ids.parse(option, text, field);
}

static const struct option_type option_recorded_pids = { parse_recorded_pids, vec__release, true,
							 HINT_PID, .goes_on = option__is_ids };

const struct option process_options[] = {
	{ OPTION("pid", 'p', "PID,...", recorded_pids, struct run_opts, capture.target.pids),
	  .help = "Only these processes" },
	{},
};

const struct option recording_options[] = {
	{ OPTION("record", 0, "FILE", new_recording, struct run_opts, record), .needs = ANY_TARGET,
	  .help = "Also write a recording. An earlier one is kept as FILE.old" },
	{ OPTION("input", 'i', "FILE", path, struct run_opts, input), .recognises = names_recording,
	  .excludes = LIVE_TARGET " no-follow record args exact",
	  .help = "Print from such a recording what its run printed. FILE alone does the same" },
	{},
};
