// SPDX-License-Identifier: MIT
#include "cmd/run.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/estimate.h"
#include "model/filter/judge.h"
#include "model/filter/process_filter.h"
#include "model/pairing.h"
#include "model/tee.h"
#include "proc/launch.h"
#include "store/recorder.h"
#include "view/crash.h"
#include "view/info.h"

#define SYSTEM_WIDE_OVERHEAD 10 /* percent */
#define EXIT_TRACER_FAILED   125

#define PROGRESS_DELAY_NS  (500 * NS_PER_MS)
#define PROGRESS_PERIOD_NS (100 * NS_PER_MS)

static const char *input_path(const struct run_opts *opts)
{
	if (!opts->input)
		return DEFAULT_RECORDING;
	return strcmp(opts->input, "-") ? opts->input : "/dev/stdin";
}

/* `pybpftrace night.data` reads as a command to launch. */
static int check_command(char **words)
{
	if (!words || !text__ends_with(words[0], ".data") || access(words[0], F_OK) ||
	    !access(words[0], X_OK))
		return 0;
	error__set("%s is not a program", words[0]);
	error__remedy("to read a recording, run 'pybpftrace replay %s'", words[0]);
	return -ENOEXEC;
}

int run__open(struct run *run, struct run_opts *opts)
{
	struct recording_opts reading = { opts->filter.range, .ignores_evidence = opts->measured };
	int err;

	*run = (struct run){ .opts = opts, .catalog = catalog__new(), .filter = opts->filter };
	run->catalog->own = opts->filter.own;
	if (run_opts__is_live(opts))
		return check_command(opts->capture.target.command);
	err = recording__open(input_path(opts), &reading, run->catalog, &run->recording);
	if (err == -ENOENT && !opts->input)
		error__remedy("make one with 'pybpftrace record', or name one with -i");
	else if (err && text__ends_with(input_path(opts), ".py"))
		error__remedy("to make one, run 'pybpftrace record -- python3 %s'", opts->input);
	return err;
}

int run__open_results(struct run *run)
{
	const struct run_opts *opts = run->opts;
	int err = run->recording ? results__check_distinct(&opts->output, input_path(opts)) : 0;

	return err ?: results__open(&run->results, &opts->output, &opts->display);
}

static bool has_results(const struct summary *summary)
{
	if (summary->has_tree || summary__has_findings(summary))
		return true;
	/* With nothing else asked for, waits, forks and exits are the point. */
	return summary->start.call_mode == CALLS_NONE && !summary->start.extra_events &&
	       summary->traced && summary->events;
}

bool run__has_results(const struct run *run)
{
	const struct summary *selected = run->selected;

	if (!run->summary || run->own_summary)
		return run->summary;
	if (selected && !selected->counts[EVENT_CALL] && !has_results(selected))
		return false;
	return has_results(run->summary);
}

static void show_progress(struct run *run)
{
	struct recording_state state;

	if (!run->next_progress || clock__now() < run->next_progress)
		return;
	state = recording__state(run->recording);
	if (state.size)
		fprintf(stderr, "\rpybpftrace: reading, %u%% of %s\033[K",
			(unsigned int)MIN(100 * state.offset / state.size, 100),
			units__size(state.size).text);
	else
		fprintf(stderr, "\rpybpftrace: reading, %s\033[K", units__size(state.offset).text);
	run->next_progress = clock__now() + PROGRESS_PERIOD_NS;
	run->progress_shown = true;
}

static void end_progress(struct run *run)
{
	if (run->progress_shown)
		fputs("\r\033[K", stderr);
	run->progress_shown = false;
	run->next_progress = 0;
}

void run__begin_printing(struct run *run)
{
	end_progress(run);
	/* A pager would take the terminal from a launched command, and Ctrl-C from a capture. */
	if (!run->opts->output.no_pager &&
	    (run->recording || (run->stopped && !run->opts->capture.target.command)))
		results__page(&run->results);
	run->printing = true;
}

int run__start_capture(struct run *run)
{
	struct capture_opts *opts = &run->opts->capture;
	bool system_wide = opts->target.all || opts->target.cgroup;
	int err;

	if (isinf(opts->max_overhead))
		opts->max_overhead = 0;
	else if (!opts->max_overhead && system_wide && opts->call_mode == CALLS_EXACT)
		opts->max_overhead = SYSTEM_WIDE_OVERHEAD;
	opts->estimates |= (run->shows_totals || run->recorder) && !run->opts->measured;
	opts->filter = opts->filter ?: &run->filter;
	err = capture__start(opts, run->catalog, &run->summary->sink, &run->capture);
	run->start_failed = err;
	return err;
}

static int open_recorder(struct run *run)
{
	struct destination *file = &run->file;
	int err = destination__open(file, run->opts->record);

	if (err)
		return err;
	if (isatty(file->fd))
		return fail(-EINVAL, "will not write a recording to a terminal");
	if (run->opts->capture.target.command && destination__is(file, STDOUT_FILENO))
		return fail(-EINVAL, "will not write a recording to the launched command's stdout");
	if (run->results.out.file &&
	    destination__is(file, run->results.spared ? run->results.earlier
						      : fileno(run->results.out.file)))
		return fail(-EINVAL, "will not write a recording and the results to one file");
	run->recorder = recorder__new(run->catalog, file->fd, false);
	return 0;
}

/* Lets the new files take the place of earlier ones, once they have earned that. */
static int commit_files(struct run *run)
{
	bool worthwhile = run__has_results(run);
	int err = 0;

	if (run->capture && run->file.created && (worthwhile || !run->file.interim))
		err = destination__commit(&run->file);
	return err ?: results__commit(&run->results, worthwhile);
}

int run__start(struct run *run, struct sink *sink)
{
	const struct target *target = &run->opts->capture.target;
	int err = run->opts->record ? open_recorder(run) : 0;

	run->sink = sink;
	if (err)
		return err;
	if ((run->recorder || run->observer) && sink)
		sink = run->tee = tee__new(run->recorder ?: run->observer, sink);
	sink = sink ?: run->recorder;
	if (sink && run->recording && target->pids.len)
		sink = run->processes =
			process_filter__new(target->pids.items, target->pids.len, sink);
	if (sink && !run->unpaired && !filter__is_empty(&run->filter)) {
		run->selected = summary__new(sink, false);
		sink = run->filtering =
			filter__new_stage(&run->filter, run->catalog, &run->selected->sink);
	}
	if (sink && value_request__judges(&run->filter.values) &&
	    (!run->unpaired || run->opts->capture.watch))
		sink = run->judge = judge__new(&run->filter, run->catalog, sink);
	if (sink && !run->unpaired)
		sink = run->pairing = pairing__new(sink);
	if (!run->recording && !run->shows_crashes && !run->opts->capture.quiet) {
		run->standard_error.file = stderr;
		sink = run->crash_report =
			crash_report__new(run->catalog, &run->standard_error, sink);
	}
	run->summary = summary__new(sink, run->own_summary);
	if (run->filter.tids.len)
		run->summary->thread_filter = &run->opts->filter;
	if (!run->recording)
		return run__start_capture(run);

	if (isatty(STDERR_FILENO) && (!run->printing || results__go_to_disk(&run->results)))
		run->next_progress = clock__now() + PROGRESS_DELAY_NS;
	return 0;
}

int run__stop(struct run *run)
{
	if (run->stopped)
		return 0;
	run->stopped = true;
	end_progress(run);
	if (run->recording)
		run->summary->events += recording__state(run->recording).skipped;
	return run->capture ? capture__stop(run->capture) : 0;
}

int run__step(struct run *run)
{
	int result;

	if (run->stopped)
		return 0;
	if (run->recording) {
		show_progress(run);
		result = recording__read(run->recording, &run->summary->sink);
	} else {
		/* An idle target gives no write that would notice. */
		result = results__check_reader(&run->results) ?: capture__poll(run->capture);
	}
	if (result > 0)
		return commit_files(run) ?: result;
	return result ?: run__stop(run);
}

void run__keep(struct run *run)
{
	capture__keep(run->capture);
	crash_report__forget(run->crash_report);
	if (run->judge)
		judge__keep(run->judge);
	if (run->filtering)
		filter__keep(run->filtering);
}

int run__drain(struct run *run)
{
	struct first_error first = {};
	int result;

	while ((result = run__step(run)) > 0)
		;
	first_error__keep(&first, result);
	first_error__keep(&first, run__stop(run));
	return first_error__restore(&first);
}

static int gather_in_kernel(struct run *run, const struct builder_opts *shape,
			    struct profile **profile)
{
	cleanup(profile__free) struct profile *whole = profile__new(run->catalog);
	struct builder_opts events = *shape;
	struct filter rest = run->filter;
	int err;

	run->opts->capture.aggregate = true;
	run->opts->capture.per_thread = rest.tids.len || shape->by_thread;
	/* Events still bring the names of threads, and samples where calls cannot be probed. */
	events.by_thread = run->opts->capture.per_thread;
	run->unpaired = true;
	err = run__start(run, builder__new(whole, &events)) ?: run__drain(run) ?: capture__snapshot(run->capture, whole);
	if (err)
		return err;
	summary__add_profile(run->summary, whole);
	profile__settle_mode(whole);
	profile__estimate(whole, &run->summary->start.pricing);
	rest.min_duration_ns = 0;
	*profile = filter__is_empty(&rest) ? take(whole) : filter__profile(&rest, whole);
	run->selected = summary__new(NULL, false);
	summary__add_profile(run->selected, *profile);
	return 0;
}

int run__gather_profile(struct run *run, const struct builder_opts *shape, struct profile **profile)
{
	bool needs_events = time_range__is_given(&run->filter.range) ||
			    value_request__judges(&run->filter.values);
	int err;

	run->shows_totals = true;
	if (!run->recording && run->opts->capture.call_mode == CALLS_EXACT && !needs_events)
		return gather_in_kernel(run, shape, profile);
	/* Only calls are told their time off the CPU by context switches. */
	run->opts->capture.no_sched |= run->opts->capture.call_mode == CALLS_SAMPLED;
	*profile = profile__new(run->catalog);
	err = run__start(run, builder__new(*profile, shape)) ?: run__drain(run);
	if (!err && run->summary->start.call_mode == CALLS_NONE) {
		err = fail(-ENODATA, "the recording has neither calls nor samples");
		if (start_event__reader(&run->summary->start))
			error__remedy("read it with %s -i",
				      start_event__reader(&run->summary->start));
		else
			error__remedy(
				"record again without --no-calls, or use replay or report --by");
	}
	if (!run->summary->ended || err == -ENODATA)
		profile__free(take(*profile));
	return err;
}

int run__check_profile_opts(const struct run_opts *opts)
{
	const struct capture_opts *capture = &opts->capture;

	if (capture->extra_events || capture->call_mode == CALLS_NONE)
		return fail(-EINVAL, "counting calls cannot be combined with %s",
			    capture->extra_events ? "-e" : "--no-calls");
	if (capture->native_stacks && capture->call_mode != CALLS_SAMPLED)
		return fail(-EINVAL, "--native-stacks needs --sample here");
	if (opts->filter.min_duration_ns && capture->call_mode == CALLS_SAMPLED)
		return fail(-EINVAL, "-t cannot be combined with --sample, which times no calls");
	return 0;
}

/* Text and the screens say for themselves that they show estimates. */
static void notify_about_times(const struct run *run)
{
	const struct start_event *start = &run->summary->start;

	if (!run->shows_totals || run->opts->measured || start->call_mode != CALLS_EXACT)
		return;
	if (!start->pricing.tick_hz)
		notify("%s lacks the evidence for estimates, so times are as measured, "
		       "with the tracer's cost in them",
		       input_path(run->opts));
	else if (run->exports)
		notify("times are estimates without the tracer; --measured includes its cost");
}

static void notify_about_file(const struct run *run)
{
	struct recording_state state = recording__state(run->recording);

	if (state.cut_short)
		notify("%s is cut short; this is what its first %s hold", input_path(run->opts),
		       units__short_time(state.length_ns).text);
	if (run->filter.min_duration_ns && run->summary->start.call_mode == CALLS_SAMPLED)
		notify("-t leaves out no sample, since samples time no calls");
	if (run->processes)
		process_filter__report_unmatched(run->processes);
	notify_about_times(run);
	if (state.unknown)
		notify("%s events are of kinds that only a newer version knows, and were left out",
		       units__count(state.unknown).text);
}

/* `role` tells the two recordings of a comparison apart. */
static void notify_about_run(const struct run *run, const char *role)
{
	cleanup(free) char *label = role ? xasprintf("%s (%s)", role, input_path(run->opts)) : NULL;

	if (!run->own_summary)
		info__notify(run->summary, label);
	info__notify_unmatched(run->summary, &run->opts->filter);
	if (!run->catalog->generation)
		filter__report_unmatched(&run->opts->filter, run->catalog);
	if (run->recording)
		notify_about_file(run);
	else if (run->capture)
		capture__notify_cost(run->capture);
}

void run__free(struct run *run)
{
	struct sink *stages[] = { run->summary ? &run->summary->sink : NULL,
				  run->pairing,
				  run->judge,
				  run->filtering,
				  run->processes,
				  run->crash_report,
				  run->tee,
				  run->recorder,
				  run->observer,
				  run->sink };

	end_progress(run);
	capture__free_guard(&run->capture);
	recording__free_guard(&run->recording);
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		sink__free_guard(&stages[i]);
	destination__close(&run->file);
	summary__free_guard(&run->selected);
	output__free(&run->standard_error);
	catalog__free_guard(&run->catalog);
}

static void notify_about_destination(const struct destination *file)
{
	struct stat status;

	if (file->created)
		notify("there are no results, so %s is left as it was", file->path);
	else if (!fstat(file->fd, &status) && S_ISREG(status.st_mode))
		notify("wrote %s, %s", file->path, units__size(status.st_size).text);
}

/* Ends the source and the output, and says what is left to say. Returns false after a failure. */
static bool conclude(struct run *run, int err)
{
	struct first_error first = {};
	bool complete;

	first_error__keep(&first, err);
	if (run->summary && !run->start_failed)
		first_error__keep(&first, run__stop(run));
	first_error__keep(&first, commit_files(run));
	complete = run->summary && run->summary->ended;
	if (complete && run->results.out.json && !run->own_summary)
		first_error__keep(&first,
				  info__print_summary_line(run->summary, &run->results.out));
	first_error__keep(&first, results__close(&run->results));

	if (first.err == -EPIPE)
		return true;
	if (run->recorder && !first.err)
		notify_about_destination(&run->file);
	if (complete)
		notify_about_run(run, run->compared ? "before" : NULL);
	if (complete && run->compared)
		notify_about_run(run->compared, "after");
	if (!first_error__restore(&first))
		return true;
	error__print();
	return false;
}

static int exit_status(struct run *run, bool succeeded)
{
	const struct target *target = &run->opts->capture.target;

	if (target->command && run->start_failed)
		return launch__failure_status();
	if (target->command) {
		int status = run->capture ? capture__wait(run->capture) : EXIT_SUCCESS;

		return succeeded ? status ?: run->status : EXIT_TRACER_FAILED;
	}
	if (!succeeded || (target->pids.len && run->summary && !run->summary->traced))
		return EXIT_FAILURE;
	return run->status;
}

int run__command(struct run_opts *opts, const char *command_line, int (*body)(struct run *run))
{
	scoped(run__free) struct run run;

	opts->capture.command_line = command_line;
	return exit_status(&run, conclude(&run, run__open(&run, opts) ?: body(&run)));
}

int run__print(struct run_opts *opts, const char *command_line, int (*body)(struct run *run))
{
	scoped(run__free) struct run run;
	int err = run__open(&run, opts) ?: run__open_results(&run);

	opts->capture.command_line = command_line;
	return exit_status(&run, conclude(&run, err ?: body(&run)));
}
