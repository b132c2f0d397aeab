// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "base/error.h"
#include "cmd/command.h"
#include "cmd/run.h"
#include "proc/proc.h"
#include "tui/activity.h"
#include "tui/batch.h"
#include "tui/dashboard.h"
#include "tui/terminal.h"

#define DEFAULT_INTERVAL_NS NS_PER_SEC
#define FIRST_SCREEN_NS	    (300 * NS_PER_MS)
#define INTERVALS_ON_SCREEN 5
#define DEFAULT_TEXT_ROWS   20

struct top_opts {
	struct run_opts run;
	bool exact, batch;
	u32 frames, rows;
	u64 interval_ns;
	u32 sort; /* an index into sort_metrics */
	struct query query;
};

/*
 * A run that goes on through several captures, one after another, so that its mode can change. The
 * first run keeps the catalog, the output, the summary, and the launched command, which runs on.
 */
struct relay {
	struct run *first, *current, later;
	struct run_opts opts;
};

struct top {
	const struct top_opts *opts;
	struct capture_opts given; /* as on the command line */
	struct relay relay;
	struct activity *activity;
	struct dashboard *dashboard; /* NULL for plain frames */
	bool exact, threads;
	u32 frames;
	u64 ready, next_frame, deadline;
};

static bool drop_ended(struct target *target)
{
	size_t before = target->pids.len;
	struct proc_status status;

	for (size_t i = before; i--;)
		if (proc__status(target->pids.items[i], &status) || status.state == 'Z')
			target->pids.items[i] = target->pids.items[--target->pids.len];
	return target->pids.len < before;
}

/* Stops the current capture, and frees all but the first run. */
static void end_capture(struct relay *relay)
{
	run__stop(relay->current);
	if (relay->later.capture)
		capture__free(take(relay->later.capture));
	vec__free(&relay->opts.capture.target.pids);
	relay->current = relay->first;
}

/* After that, starts one on what is left of the first one's target, whatever `opts` has. */
static int start_capture(struct relay *relay, const struct capture_opts *opts)
{
	struct run *first = relay->first;
	const struct target *target = &first->opts->capture.target;
	struct capture_opts *next = &relay->opts.capture;

	if (!target->command && first->capture)
		capture__free(take(first->capture));
	*next = *opts;
	next->launcher = first->capture;
	relay->later = (struct run){ &relay->opts, first->catalog, .filter = first->filter,
				     .summary = first->summary };
	relay->current = &relay->later;
	if (target->all || target->cgroup)
		return run__start_capture(relay->current);

	/* Not the pids that were given: their orphans are no one's descendants. */
	next->target = (struct target){ .no_follow = target->no_follow };
	vec__for_each(&first->summary->processes, process)
		if (!process->exited)
			vec__push(&next->target.pids, process->pid);
	/* One that ends while the programs load fails the start, which is tried without it. */
	for (drop_ended(&next->target); next->target.pids.len;) {
		int err = run__start_capture(relay->current);

		if (!err || !drop_ended(&next->target))
			return err;
	}
	relay->later.stopped = true;
	return 0;
}

static struct capture_opts capture_opts_now(const struct top *top)
{
	struct capture_opts opts = top->given;

	if (top->deadline)
		opts.duration_ns = top->deadline - MIN(clock__now(), top->deadline - 1);
	opts.every_exit = true;
	opts.call_mode = top->exact ? CALLS_EXACT : CALLS_SAMPLED;
	if (top->exact) {
		opts.aggregate = true;
		opts.estimates = !top->opts->run.measured;
		opts.per_thread = top->threads;
		opts.idle = opts.native_stacks = false;
		opts.sample_hz = 0;
	} else {
		opts.sample_hz = opts.sample_hz ?: DEFAULT_SAMPLE_HZ;
		opts.no_sched = true;
		opts.builtins = false;
		opts.natives.len = 0;
	}
	return opts;
}

static void schedule_first_frame(struct top *top)
{
	u64 interval_ns = top->opts->interval_ns;

	top->next_frame =
		clock__now() + (top->dashboard ? MIN(interval_ns, FIRST_SCREEN_NS) : interval_ns);
}

static int restart(struct top *top)
{
	struct capture_opts opts = capture_opts_now(top);
	int err;

	opts.quiet = true;
	end_capture(&top->relay);
	if (top->dashboard)
		dashboard__clear(top->dashboard);
	activity__begin(top->activity, top->relay.first->catalog);
	top->ready = 0;
	err = start_capture(&top->relay, &opts);
	schedule_first_frame(top);
	return err;
}

static int show_frame(struct top *top)
{
	const struct top_opts *opts = top->opts;
	struct run *first = top->relay.first;
	struct capture *capture = top->relay.current->capture;
	struct profile *interval = activity__interval(top->activity);
	struct output *out = &first->results.out;
	cleanup(scene__free) struct scene *scene = NULL;
	int err = top->exact ? capture__snapshot(capture, interval) : 0;
	u64 now = clock__now();

	if (err)
		return err;
	summary__add_profile(first->summary, interval);
	scene = activity__cut(top->activity, top->ready, now);
	if (!out->json)
		scene__prefer_net(scene);
	scene->has_idle = top->exact || top->given.idle;
	scene->overhead = capture__overhead(capture);
	scene->lost = first->summary->lost;
	vec__for_each(&first->summary->notes, note)
		scene->notes += note->count;
	top->next_frame = now + opts->interval_ns;
	top->frames++;

	if (!top->dashboard)
		return batch__print(scene, &opts->query, top->frames,
				    opts->rows ?: (out->json ? 0 : DEFAULT_TEXT_ROWS), out)
			       ?: results__commit(&first->results, run__has_results(first));
	dashboard__show(top->dashboard, take(scene));
	return 0;
}

static int switch_mode(struct top *top)
{
	top->exact = !top->exact;
	if (!restart(top))
		return 0;
	dashboard__complain(top->dashboard);
	top->exact = !top->exact;
	return restart(top);
}

/* Like the steps below, returns 1 to go on and 0 to end. */
static int obey_keys(struct top *top)
{
	int err = 0;

	switch (dashboard__poll(top->dashboard)) {
	case REQUEST_QUIT:
		return 0;
	case REQUEST_RESET:
		err = show_frame(top);
		activity__reset(top->activity);
		dashboard__clear(top->dashboard);
		schedule_first_frame(top);
		break;
	case REQUEST_OTHER_MODE:
		err = switch_mode(top);
		break;
	case REQUEST_THREADS:
		/* The kernel's trees are kept by process until then, to spare their nodes. */
		if (!top->threads) {
			top->threads = true;
			err = top->exact ? restart(top) : 0;
		}
		break;
	case REQUEST_NONE:
		break;
	}
	return err ?: !top->relay.current->stopped;
}

static int next_frame(struct top *top)
{
	struct catalog *catalog = top->relay.first->catalog;
	int err = show_frame(top);

	if (err || top->frames == top->opts->frames)
		return err;
	if (catalog__size(catalog) > GENERATION_SIZE) {
		capture__keep(top->relay.current->capture);
		activity__keep(top->activity);
		if (top->dashboard)
			dashboard__keep(top->dashboard, catalog);
		catalog__rotate(catalog);
	}
	return 1;
}

static int step(struct top *top)
{
	int result = run__step(top->relay.current);

	/* The screen fills as processes are taken in, but a plain frame waits for them all. */
	if (result > 0 && !top->ready) {
		top->ready = capture__ready_ns(top->relay.current->capture);
		if (!top->dashboard)
			top->next_frame =
				top->ready ? top->ready + top->opts->interval_ns : UINT64_MAX;
	}
	if (!result && !top->dashboard)
		return show_frame(top);
	if (result > 0 && top->dashboard)
		result = obey_keys(top);
	return result > 0 && clock__now() >= top->next_frame ? next_frame(top) : result;
}

static int watch(struct top *top, bool on_screen)
{
	struct first_error first = {};
	int result = 0;

	if (on_screen)
		result = dashboard__open(&top->opts->query, top->given.target.command,
					 &top->dashboard);
	if (result)
		return result;
	schedule_first_frame(top);
	while ((result = step(top)) > 0)
		;
	first_error__keep(&first, result);
	if (top->dashboard)
		dashboard__free(top->dashboard);
	end_capture(&top->relay);
	return first_error__restore(&first);
}

static int start(struct run *run)
{
	const struct top_opts *opts = container_of(run->opts, struct top_opts, run);
	const struct output_opts *output = &opts->run.output;
	bool on_screen = !opts->batch && !output->json && !output->path && terminal__is_usable();
	struct top top = {
		.opts = opts,
		.given = opts->run.capture,
		.relay = { run, run },
		.exact = opts->exact,
		.threads = opts->query.view == VIEW_THREADS || opts->run.filter.tids.len,
	};
	int err;

	top.given.quiet = on_screen;
	top.activity = activity__new(on_screen ? INTERVALS_ON_SCREEN : 1, &opts->run.filter);
	activity__begin(top.activity, run->catalog);
	run->opts->capture = capture_opts_now(&top);
	run->unpaired = true;
	err = run__start(run, activity__sink(top.activity));
	if (top.given.duration_ns)
		top.deadline = clock__now() + top.given.duration_ns;
	return err ?: watch(&top, on_screen);
}

static const char *const view_names[] = { "function", "process", "thread", NULL };
static const char *const sort_names[] = { "self", "total", "idle", "calls",
					  "mean", "p99",   "max",  NULL };
static const enum metric sort_metrics[] = {
	METRIC_SELF_SHARE, METRIC_TOTAL_SHARE, METRIC_IDLE_SHARE, METRIC_RATE,
	METRIC_MEAN,	   METRIC_P99,	       METRIC_MAX,
};

static int prepare(void *args)
{
	struct top_opts *opts = args;
	struct capture_opts *capture = &opts->run.capture;
	enum metric sort = sort_metrics[opts->sort];

	opts->exact |= capture->patch;
	if (!opts->exact && sort > METRIC_TOTAL_SHARE &&
	    !(sort == METRIC_IDLE_SHARE && capture->idle))
		return fail(-EINVAL, "sorting by %s needs --exact", sort_names[opts->sort]);
	opts->query.sort = sort;
	opts->interval_ns = opts->interval_ns ?: DEFAULT_INTERVAL_NS;
	capture->target.all |= !target__is_given(&capture->target);
	return 0;
}

static const struct option top_options[] = {
	{ OPTION("exact", 0, NULL, flag, struct top_opts, exact), .excludes = "native-stacks",
	  .help = "Probe each call, for calls a second, mean, p99 and max. It can slow call-heavy"
		  " code many times over; see --max-overhead" },
	{ OPTION("idle", 0, NULL, flag, struct top_opts, run.capture.idle), .excludes = "exact",
	  .help = "Also sample time off the CPU" },
	{ OPTION("by", 0, "WHAT", choice, struct top_opts, query.view), .choices = view_names,
	  .help = "What to list" },
	{ OPTION("lines", 0, NULL, flag, struct top_opts, query.lines), .excludes = "exact",
	  .help = "Tell the lines of a function apart; not with --exact" },
	{ OPTION("sort", 's', "COLUMN", choice, struct top_opts, sort), .choices = sort_names,
	  .help = "What to sort by" },
	{ OPTION("interval", 0, "TIME", time, struct top_opts, interval_ns),
	  .help = "The time between frames; the default is 1s" },
	{ OPTION("batch", 'b', NULL, flag, struct top_opts, batch),
	  .help = "Print plain frames, as when stdout is not a terminal" },
	{ OPTION("frames", 'n', "N", count, struct top_opts, frames),
	  .help = "Stop after N frames" },
	{ OPTION("rows", 0, "N", count, struct top_opts, rows),
	  .help = "Rows in a plain frame; the default is 20, and all in JSON" },
	{},
};

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct top_opts, run.capture.target) },
	{ .title = "Top", .options = top_options },
	{ CAPTURE_GROUP(struct top_opts, run.capture),
	  .only = "duration sample patch native-stacks max-overhead buffer-size link" },
	{ GROUP(NULL, capture_options, struct top_opts, run.capture), .only = "builtins native",
	  .needs = "exact" },
	{ FILTER_GROUP(struct top_opts, run.filter), .except = "time-filter time-range" },
	{ LIBRARY_GROUP(struct top_opts, run.filter) },
	{ TIMES_GROUP(struct top_opts, run.measured) },
	{ OUTPUT_GROUP(struct top_opts, run.output), .except = "no-pager" },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace top", "See what every Python process on this machine is doing" },
	{ "sudo pybpftrace top --exact -p 4120", "Count and time the calls of one service" },
	{ "sudo pybpftrace top --json -n 1 --interval 10s", "Take one reading for a script" },
	{},
};

const struct command top_command = {
	.name = "top",
	.usage = "[OPTIONS] [TARGET]",
	.summary = "Show the busiest functions, live",
	.description = "Shows the functions in which Python processes spend their time, as a live "
		       "histogram. It samples, which costs them next to nothing, and the target "
		       "defaults to -a. On the screen, h lists the keys.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct top_opts),
	.prepare = prepare,
	.print = start,
};
