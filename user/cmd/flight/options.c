// SPDX-License-Identifier: MIT
/* The flight recorder's options, and what they ask of a capture. */
#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "cmd/flight/flight.h"

#define DEFAULT_MAX_FILES 20
#define DEFAULT_MAX_SIZE  (64 << 20)
#define LEAST_MAX_SIZE	  (64 << 10)
#define SHORTEST_STALL_NS (20 * NS_PER_MS) /* unless -t says otherwise */
#define WATCH_OVERHEAD	  10		   /* percent */

static int parse_trigger(const struct option *option, const char *text, void *field)
{
	trigger_list *triggers = field;

	return trigger__parse(vec__slot(triggers, triggers->len), text);
}

static void release_triggers(void *field)
{
	struct flight_opts *opts = container_of(field, struct flight_opts, triggers);

	vec__free_with(&opts->triggers, trigger__free);
	vec__free(&opts->timed);
}

static int parse_max_size(const struct option *option, const char *text, void *field)
{
	int err = units__parse_size(text, field);

	if (!err && *(u64 *)field < LEAST_MAX_SIZE)
		return fail(-EINVAL, "'%s' is below %s; a size takes a unit, as in 64M", text,
			    units__size(LEAST_MAX_SIZE).text);
	return err;
}

static const struct option_type option_triggers = { parse_trigger, release_triggers, true,
						    .goes_on = units__is_time_unit };
static const struct option_type option_max_size = { parse_max_size,
						    .goes_on = units__is_size_unit };

const struct option flight_options[] = {
	{ OPTION("last", 0, "TIME", time, struct flight_opts, last_ns),
	  .help = "Keep only this last stretch, in memory. Write it to a dated file at SIGUSR2, at "
		  "a crash, at a trigger and at the end" },
	{ OPTION("trigger", 0, "WHAT", triggers, struct flight_opts, triggers), .needs = "last",
	  .help = "Also write it after a slow call ('handle>200ms'), an exception "
		  "(exception:KeyError) or a stall (stall, 'stall>100ms')" },
	{ OPTION("max-files", 0, "N", count, struct flight_opts, max_files), .needs = "last",
	  .help = "Keep at most so many of the files of this run; the default is 20" },
	{ OPTION("max-size", 0, "SIZE", max_size, struct flight_opts, max_size), .needs = "last",
	  .help = "The most that the stretch takes in memory, and in a file; the default is 64M" },
	{ OPTION("output", 'o', "FILE", new_recording, struct flight_opts, path), .needs = "last",
	  .help = "A directory for the files, or a file to name them after" },
	{},
};

static int check_seen(const struct trigger *trigger, u64 shortest_ns)
{
	if (!trigger->min_ns || trigger->min_ns >= shortest_ns)
		return 0;
	error__set("--trigger '%s' is below %s, and nothing shorter is recorded", trigger->text,
		   units__short_time(shortest_ns).text);
	error__remedy("give -t %s", units__short_time(trigger->min_ns).text);
	return -EINVAL;
}

static int fit_slow_call(struct flight_opts *opts, struct trigger *trigger,
			 const struct filter *filter)
{
	if (!trigger->patterns.len)
		vec__for_each(&filter->only, pattern)
			vec__push(&trigger->patterns, xstrdup(*pattern));
	if (!trigger->patterns.len) {
		error__set("--trigger '%s' names no function", trigger->text);
		error__remedy("write it as 'handle>200ms', or give -F");
		return -EINVAL;
	}
	vec__for_each(&trigger->patterns, pattern)
		vec__push(&opts->timed, *pattern);
	opts->watch.slow_ns = MIN(opts->watch.slow_ns ?: UINT64_MAX, trigger->min_ns);
	return check_seen(trigger, filter->min_duration_ns);
}

static int fit_trigger(struct flight_opts *opts, struct trigger *trigger,
		       struct capture_opts *capture, const struct filter *filter)
{
	switch (trigger->kind) {
	case TRIGGER_SLOW_CALL:
		return fit_slow_call(opts, trigger, filter);
	case TRIGGER_STALL:
		capture->extra_events |= EXTRA_STALL;
		return check_seen(trigger, filter->min_duration_ns ?: SHORTEST_STALL_NS);
	case TRIGGER_EXCEPTION:
		capture->extra_events |= EXTRA_EXCEPTION;
		return 0;
	default:
		return 0;
	}
}

int flight_opts__fit(struct flight_opts *opts, struct capture_opts *capture, struct filter *filter)
{
	int err = 0;

	opts->max_files = opts->max_files ?: DEFAULT_MAX_FILES;
	opts->max_size = opts->max_size ?: DEFAULT_MAX_SIZE;
	capture->takes_requests = capture->every_exit = true;
	capture->estimates = true;
	if (capture->watch) {
		opts->watch = *capture->watch;
		vec__for_each(&filter->only, pattern)
			vec__push(&opts->timed, *pattern);
	}
	vec__for_each(&opts->triggers, trigger)
		err = err ?: fit_trigger(opts, trigger, capture, filter);
	if (err || capture->call_mode == CALLS_EXACT || !opts->timed.len)
		return err;
	capture->watch = &opts->watch;
	capture->max_overhead = capture->max_overhead ?: WATCH_OVERHEAD;
	filter->only = opts->timed;
	return 0;
}
