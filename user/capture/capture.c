// SPDX-License-Identifier: MIT
#include "capture/capture.h"

#include <sys/resource.h>
#include <sys/utsname.h>

#include "attach/early_plan.h"
#include "attach/follower.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "capture/signals.h"
#include "proc/launch.h"
#include "proc/proc.h"
#include "sources/calls.h"
#include "sources/gaps.h"
#include "sources/initial_stacks.h"
#include "sources/lifecycle.h"
#include "sources/samples.h"
#include "sources/stalls.h"
#include "sources/thread_names.h"
#include "sources/timed_calls.h"
#include "sources/tree_reader.h"
#include "sources/watchlist.h"

/* Most records that were stamped this long ago have been written. */
#define SETTLING_NS NS_PER_MS

#define BUSY_POLL_MS 4
#define CALM_POLL_MS 25

/* One poll takes in at most this much of a backlog, so that signals and -d are seen in time. */
#define SLICE_NS (50 * NS_PER_MS)

#define CHORES_NS (500 * NS_PER_MS)

/* How long the end waits for a thread that was preempted in the middle of a record. */
#define LAST_WAIT_NS NS_PER_SEC

struct capture {
	const struct capture_opts *opts;
	struct signals signals;
	struct launch *launch;
	struct interpreter_cache *interpreters;
	struct programs programs;
	struct rings *rings;
	struct mailbox mailbox;
	struct follower *follower;
	struct stream stream;
	struct tree_reader *tree_reader;

	u64 start_ns, drained_ns, chores_ns;
	u64 counted[NR_COUNTERS];
	u64 command_ended_ns;
	bool behind, stopped, mentioned_survivors;
};

static int push_start(struct capture *capture)
{
	const struct capture_opts *opts = capture->opts;
	struct event event = { .kind = EVENT_START, .ts = capture->start_ns };
	struct utsname system;

	uname(&system);
	event.start = (struct start_event){
		.host = system.nodename,
		.kernel = system.release,
		.command = opts->command_line,
		.unix_time_ns = clock__read(CLOCK_REALTIME) - (clock__now() - event.ts),
		.call_mode = opts->call_mode,
		.sample_hz = opts->sample_hz,
		.extra_events = opts->extra_events,
	};
	capture->drained_ns = event.ts;
	return stream__push(&capture->stream, &event);
}

/* Each followed process takes a descriptor for each link. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int start(struct capture *capture)
{
	const struct capture_opts *opts = capture->opts;
	const struct target *target = &opts->target;
	struct early_plan *early_plan;
	int err = proc__check_namespace() ?: signals__open(&capture->signals, opts->ledger);

	/* The child is forked first, so that it shares none of what follows. */
	if (!err && target->command)
		err = launch__prepare(target->command, target->user, &capture->launch);
	if (err)
		return err;

	allow_many_files();
	early_plan = early_plan__start(opts, capture->launch);
	err = programs__load(&capture->programs, opts)
		      ?: rings__open(capture->programs.bpf->obj, &capture->rings);
	capture->interpreters = early_plan__finish(early_plan);
	if (err)
		return err;
	if (spaces__init(&capture->stream.spaces) && !opts->quiet)
		notify("%s; native frames of new libraries may lack names", error__message());
	if (capture->programs.config.aggregate)
		capture->tree_reader = tree_reader__new(&capture->stream);
	capture->start_ns = clock__now();
	err = programs__attach(&capture->programs, opts)
		      ?: follower__start(opts, &capture->programs, capture->interpreters,
					 &capture->mailbox, capture->launch, &capture->follower);
	capture->stream.follower = capture->follower;
	if (!err && capture->launch)
		err = launch__release(capture->launch);
	return err ?: push_start(capture);
}

int capture__start(const struct capture_opts *opts, struct catalog *catalog, struct sink *sink,
		   struct capture **capture)
{
	cleanup(capture__free) struct capture *new = xnew(struct capture);
	int err;

	new->opts = opts;
	new->signals.fd = -1;
	new->stream = (struct stream){ opts, &new->programs, catalog, .sink = sink };
	mailbox__init(&new->mailbox);
	err = start(new);
	if (!err)
		*capture = take(new);
	return err;
}

static int drain(struct capture *capture, u64 limit)
{
	int result = stream__drain(&capture->stream, capture->rings, &capture->mailbox, limit);

	if (result > 0)
		capture->drained_ns = MAX(capture->drained_ns, limit);
	return result;
}

/* Lost events are reported by their thread, where they went missing; this is for all else. */
static int push_counters(struct capture *capture)
{
#define COUNTER_TEXT(name, text) text,
	static const char *const causes[] = { FOR_EACH_COUNTER(COUNTER_TEXT) };
	int err = 0;

	capture->counted[COUNT_RING_FULL] = capture->stopped ? capture->stream.lost : UINT64_MAX;
	for (int i = 0; !err && i < NR_COUNTERS; i++) {
		u64 count = capture->programs.bpf->bss->counters[i];
		struct event event = { .kind = i == COUNT_RING_FULL ? EVENT_LOST : EVENT_NOTE };

		if (count <= capture->counted[i])
			continue;
		event.loss = (struct loss_event){ count - capture->counted[i], causes[i] };
		capture->counted[i] = count;
		err = stream__push(&capture->stream, &event);
	}
	return err;
}

static int collect_exited(struct capture *capture, u64 now)
{
	int err = capture->tree_reader ? tree_reader__gather(capture->tree_reader, now) : 0;

	return err ?: lifecycle__sweep(&capture->stream);
}

static int do_chores(struct capture *capture, u64 now)
{
	struct stream *stream = &capture->stream;
	int err = initial_stacks__push(stream, now) ?: thread_names__push(stream, now);

	spaces__advance(&stream->spaces, now);
	stalls__name_tasks(stream, now);
	err = err ?: watchlist__tend(stream, now);
	if (err || now < capture->chores_ns)
		return err;
	capture->chores_ns = now + CHORES_NS;
	err = push_counters(capture) ?: samples__push_idlers(stream, now);
	return err || !stream->gone.len ? err : collect_exited(capture, now);
}

/* A daemon may outlive the command, and the user should know what the tracer is waiting for. */
static void mention_survivors(struct capture *capture, u64 now)
{
	int status;

	if (!capture->launch || capture->opts->quiet || capture->mentioned_survivors)
		return;
	if (!capture->command_ended_ns && launch__ended(capture->launch, &status))
		capture->command_ended_ns = now;
	if (!capture->command_ended_ns || now - capture->command_ended_ns < NS_PER_SEC)
		return;
	notify("the command has ended, but %zu of its descendants run on; Ctrl-C stops tracing them",
	       follower__alive(capture->follower));
	capture->mentioned_survivors = true;
}

u64 capture__ready_ns(const struct capture *capture)
{
	return capture->follower ? follower__ready_ns(capture->follower) : 0;
}

static bool time_is_up(const struct capture *capture, u64 now)
{
	u64 ready = follower__ready_ns(capture->follower), duration = capture->opts->duration_ns;

	return duration && ready && now - MIN(ready, now) >= duration;
}

int capture__poll(struct capture *capture)
{
	const struct config *config = &capture->programs.config;
	int timeout_ms = config->emits_calls || config->watch || capture->opts->extra_events ||
					 capture->opts->ledger
				 ? BUSY_POLL_MS
				 : CALM_POLL_MS;
	struct launch *launch = (capture->opts->launcher ?: capture)->launch;
	bool ending = signals__wait(&capture->signals, capture->behind ? 0 : timeout_ms, launch);
	u64 now = clock__now(), limit = MIN(now - SETTLING_NS, capture->drained_ns + SLICE_NS);
	int result;

	if (ending || time_is_up(capture, now) || !follower__alive(capture->follower))
		return 0;
	mention_survivors(capture, now);
	result = drain(capture, limit);
	capture->behind = result > 0 && limit < now - SETTLING_NS;
	if (result > 0)
		result = do_chores(capture, limit) ?: sink__flush(capture->stream.sink, limit);
	return result < 0 ? result : 1;
}

static int push_unmatched_natives(struct capture *capture)
{
	const pattern_list *patterns = &capture->opts->natives;
	int err = 0;

	for (size_t i = 0; !err && i < patterns->len; i++) {
		cleanup(free) char *cause = xasprintf(
			"--native %s matched no function in a library that a target had loaded",
			patterns->items[i]);
		struct event event = { EVENT_NOTE, .loss = { 1, cause } };

		if (!hashmap__find(&capture->programs.natives.matched, i))
			err = stream__push(&capture->stream, &event);
	}
	return err;
}

static int push_rest(struct capture *capture, u64 end)
{
	const struct config *config = &capture->programs.config;
	struct stream *stream = &capture->stream;
	u64 deadline = clock__now() + LAST_WAIT_NS;
	int err;

	/* This also takes in the records of probes that were under way at the end. */
	do
		usleep(SETTLING_NS / NS_PER_US);
	while (!(err = drain(capture, clock__now())) && clock__now() < deadline);
	if (err < 0)
		return err;

	err = initial_stacks__push(stream, end) ?: gaps__push_open(stream, end) ?: samples__push_idlers(stream, end);
	err = err ?: stalls__finish(stream, end) ?: timed_calls__finish(stream, 0, end);
	if (!err && config->emits_calls)
		err = calls__push_unemitted(stream, MAX(end, stream->now));
	return err ?: lifecycle__finish(stream, end) ?: push_unmatched_natives(capture) ?: push_counters(capture);
}

/* What is left is the launched command, and what the tree reader holds. */
static void release_kernel(struct capture *capture)
{
	if (capture->follower)
		follower__free(take(capture->follower));
	if (capture->interpreters)
		interpreter_cache__free(take(capture->interpreters));
	watchlist__disarm(&capture->stream);
	if (capture->rings)
		rings__free(take(capture->rings));
	programs__free(&capture->programs);
}

int capture__stop(struct capture *capture)
{
	struct event end = { .kind = EVENT_END };
	int err, tree_reader_err = 0;

	if (capture->stopped)
		return 0;
	capture->stopped = true;
	end.ts = follower__stop(capture->follower);

	/* The targets need not wait for a slow reader to be rid of their probes. */
	follower__detach(capture->follower);
	watchlist__disarm(&capture->stream);
	err = push_rest(capture, end.ts);
	if (capture->tree_reader)
		tree_reader_err = tree_reader__gather(capture->tree_reader, end.ts);
	err = err ?: stream__push(&capture->stream, &end) ?: sink__flush(capture->stream.sink, end.ts);
	release_kernel(capture);
	return err ?: tree_reader_err;
}

int capture__snapshot(struct capture *capture, struct profile *profile)
{
	u64 now = clock__now();
	int err = 0;

	if (!capture->tree_reader)
		return 0;
	if (!capture->stopped)
		err = drain(capture, now);
	if (!capture->stopped && err >= 0)
		err = gaps__push_open(&capture->stream, now) ?: collect_exited(capture, now);
	tree_reader__deliver(capture->tree_reader, profile);
	return err;
}

double capture__overhead(const struct capture *capture)
{
	const struct tracer_bpf *bpf = capture->programs.bpf;

	if (capture->stopped)
		return 0;
	if (!bpf->bss->samples_taken)
		return follower__overhead(capture->follower);
	return 100.0 * (double)bpf->bss->sampling_ns / (double)bpf->bss->samples_taken *
	       capture->opts->sample_hz / NS_PER_SEC;
}

bool capture__take_request(struct capture *capture)
{
	/* What happened before the signal is to be in the answer. */
	if (!capture->signals.requested || capture->stopped || drain(capture, clock__now()) <= 0)
		return false;
	capture->signals.requested = false;
	return true;
}

int capture__wait(struct capture *capture)
{
	int status = 0;

	/* The timeout is for a SIGCHLD that another capture's descriptor has taken. */
	while (capture->launch && !launch__ended(capture->launch, &status))
		signals__wait(&capture->signals, 1000, capture->launch);
	return status;
}

int capture__launch_status(void)
{
	return launch__failure_status();
}

void capture__free(struct capture *capture)
{
	release_kernel(capture);
	if (capture->tree_reader)
		tree_reader__free(capture->tree_reader);
	stream__free(&capture->stream);
	mailbox__free(&capture->mailbox);
	if (capture->launch)
		launch__free(capture->launch);
	signals__close(&capture->signals);
	free(capture);
}
