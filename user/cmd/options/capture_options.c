// SPDX-License-Identifier: MIT
/* The options that choose what is traced, and how. */
#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cmd/options/groups.h"
#include "proc/cgroup.h"

#define TEXT_OF(number)	 TEXT_OF_(number)
#define TEXT_OF_(number) #number

static int parse_cgroup(const struct option *option, const char *text, void *field)
{
	return cgroup__find(text, field);
}

static const struct option_type option_cgroup = { parse_cgroup, free_guard, .hint = HINT_FILE };

const struct option target_options[] = {
	{ OPTION("pid", 'p', "PID,...", ids, struct target, pids), .excludes = "all cgroup command",
	  .help = "Running processes and their descendants, present and future. A shell or a "
		  "supervisor is a valid root. With a recording, only those processes of it" },
	{ OPTION("all", 'a', NULL, flag, struct target, all), .excludes = "cgroup command",
	  .help = "Every Python process in this PID namespace, present and future" },
	{ OPTION("cgroup", 0, "PATH", cgroup, struct target, cgroup), .excludes = "command",
	  .help = "Every Python process in this cgroup v2 subtree: a directory, or a path or "
		  "line of /proc/PID/cgroup" },
	{ OPTION("command", 0, "[--] CMD ARG...", command, struct target, command), .operand = true,
	  .help = "Launch a command, and follow its descendants" },
	{ OPTION("no-follow", 0, NULL, flag, struct target, no_follow), .needs = "pid command",
	  .help = "Leave descendants out" },
	{ OPTION("user", 0, "NAME", user, struct target, user), .needs = "command",
	  .help = "Launch as this user; under sudo the default is the one who ran it" },
	{},
};

static int parse_sample(const struct option *option, const char *text, void *field)
{
	const char *unit = strcasestr(text, "Hz");
	cleanup(free) char *rate =
		unit && text__is_word(unit, "Hz") ? xstrndup(text, unit - text) : xstrdup(text);

	container_of(field, struct capture_opts, sample_hz)->call_mode = CALLS_SAMPLED;
	return option_count.parse(option, rate, field);
}

static int parse_events(const struct option *option, const char *text, void *field)
{
	cleanup(free) char *copy = xstrdup(text);
	char *rest;

	for (const char *name = strtok_r(copy, LIST_SEPARATORS, &rest) ?: text; name;
	     name = strtok_r(NULL, LIST_SEPARATORS, &rest)) {
		int index = option__choose(option, name);

		if (index < 0)
			return index;
		*(u32 *)field |= event_choices[index].events;
	}
	return 0;
}

static int parse_native(const struct option *option, const char *text, void *field)
{
	const char *colon = strchr(text, ':');

	if (!colon || colon == text || !colon[1])
		return fail(-EINVAL, "'%s' is not LIB:PAT, like libsqlite3:sqlite3_step", text);
	return option_words.parse(option, text, field);
}

static int parse_overhead(const struct option *option, const char *text, void *field)
{
	double percent = 0;
	int err = units__parse_percent(text, &percent);

	*(double *)field = percent > 0 ? percent : NO_OVERHEAD_LIMIT;
	return err;
}

static const struct option_type option_sample = { .parse = parse_sample };
static const struct option_type option_events = { parse_events, .repeatable = true };
static const struct option_type option_natives = { parse_native, vec__release, .repeatable = true };
static const struct option_type option_overhead = { .parse = parse_overhead };

static const char *const source_names[] = { "usdt", "eval-loop", "opcodes", NULL };
static const char *const link_names[] = { "multi", "perf", NULL };

const struct option capture_options[] = {
	{ OPTION("duration", 'd', "TIME", time, struct capture_opts, duration_ns),
	  .help = "Stop after this long, as in 250ms, 2s or 5m" },
	{ OPTION("events", 'e', "LIST", events, struct capture_opts, extra_events),
	  .choices = &event_choices->name, .choice_stride = sizeof(*event_choices),
	  .help = "Add events; all stands for every kind but stall" },
	{ OPTION("no-sched", 0, NULL, flag, struct capture_opts, no_sched),
	  .help = "Leave scheduling events out" },
	{ OPTION("sample", 0, "HZ", sample, struct capture_opts, sample_hz),
	  .implied = TEXT_OF(DEFAULT_SAMPLE_HZ), .excludes = "no-calls exact",
	  .help = "Sample stacks instead of probing each call; the default is " TEXT_OF(
		  DEFAULT_SAMPLE_HZ) " Hz" },
	{ OPTION("idle", 0, NULL, flag, struct capture_opts, idle), .needs = "sample",
	  .help = "Also sample time off the CPU" },
	{ OPTION("no-calls", 0, NULL, preset, struct capture_opts, call_mode), .preset = CALLS_NONE,
	  .help = "Neither probe nor sample: only events, each with its Python stack" },
	{ OPTION("patch", 0, NULL, flag, struct capture_opts, patch),
	  .excludes = WITHOUT_CALL_PROBES " source",
	  .help = "See each call through stubs that are written into the interpreter, which costs far less" },
	{ OPTION("builtins", 0, NULL, flag, struct capture_opts, builtins),
	  .excludes = WITHOUT_CALL_PROBES, .help = "Also calls to functions written in C" },
	{ OPTION("native", 0, "LIB:PAT", natives, struct capture_opts, natives),
	  .excludes = WITHOUT_CALL_PROBES, .help = "Also calls to these native functions" },
	{ OPTION("native-stacks", 0, NULL, flag, struct capture_opts, native_stacks),
	  .help = "Merge native and kernel frames into each stack" },
	{ OPTION("max-overhead", 0, "PCT", overhead, struct capture_opts, max_overhead),
	  .excludes = WITHOUT_CALL_PROBES,
	  .help = "Lift the probes for a while when they cost more than this, and mark the gap. "
		  "The default is 10 with -a, --cgroup and watch, else 0, for no limit" },
	{ OPTION("buffer-size", 0, "SIZE", size, struct capture_opts, buffer_size),
	  .help = "The size of each CPU's event buffer, as in 512K or 64M. Raise it if events are"
		  " lost" },
	{ OPTION("source", 0, "KIND", choice, struct capture_opts, source), .choices = source_names,
	  .preset = SOURCE_USDT, .excludes = WITHOUT_CALL_PROBES,
	  .help = "Insist on one source of call probes; usdt can make a target fail" },
	{ OPTION("link", 0, "KIND", choice, struct capture_opts, link), .choices = link_names,
	  .preset = LINK_MULTI, .help = "Insist on one way to attach probes" },
	{},
};
