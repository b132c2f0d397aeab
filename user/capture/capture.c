// SPDX-License-Identifier: MIT
#include "capture/capture.h"

#include <sys/resource.h>
#include <sys/utsname.h>

#include "attach/follower.h"
#include "attach/scope.h"
#include "base/alloc.h"
#include "base/error.h"
#include "base/threading.h"
#include "capture/dispatch.h"
#include "decode/functions.h"
#include "decode/gaps.h"
#include "decode/parts.h"
#include "decode/stacks.h"
#include "kernel/features.h"
#include "kernel/rings.h"
#include "proc/launch.h"
#include "proc/proc.h"
#include "proc/signals.h"

/* Most records that were stamped this long ago have been written. */
#define SETTLING_NS NS_PER_MS

#define BUSY_POLL_MS 4
#define CALM_POLL_MS 25

/* One poll takes in at most this much of a backlog, so that signals and -d are seen in time. */
#define SLICE_NS      (50 * NS_PER_MS)
#define LONG_SLICE_NS NS_PER_SEC /* for a caller that waits as long as it likes */

#define SWEEP_NS (500 * NS_PER_MS)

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
	struct dispatch dispatch;
	struct slowed slowed;

	u64 start_ns, drained_ns, sweep_ns;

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
		.extra_events = opts->extra_events | (opts->watch ? EXTRA_TIMED_CALL : 0),
		.attached = !opts->target.command,
		.slow_ns = opts->watch ? opts->watch->slow_ns : 0,
		.pricing = capture->stream.pricing,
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

/* What fails here is not in the cache, and fails again when it is needed. */
static void *plan_first_target(void *arg)
{
	scoped(py_process__release) struct py_process process = {};
	const struct capture *capture = arg;
	const struct target *target = &capture->opts->target;

	if (capture->launch)
		interpreter_cache__expect(capture->interpreters, launch__path(capture->launch));
	else if (target->pids.len)
		interpreter_cache__find(capture->interpreters, target->pids.items[0], &process);
	return NULL;
}

static int load(struct capture *capture)
{
	struct programs *programs = &capture->programs;
	int err = features__bpf() ?: features__btf() ?: programs__open(programs);

	if (err)
		return err;
	dispatch__init(&capture->dispatch, capture->opts, programs, &capture->stream);
	return scope__configure(programs, capture->opts) ?: programs__load(programs, capture->opts->buffer_size) ?: rings__open(programs->bpf->obj, &capture->rings);
}

static int start(struct capture *capture)
{
	const struct capture_opts *opts = capture->opts;
	const struct target *target = &opts->target;
	pthread_t planner;
	bool plans_early;
	int err =
		proc__check_namespace()
			?: signals__open(&capture->signals,
					 opts->takes_requests ||
						 opts->extra_events & EXTRA_MEMORY || opts->watch);

	if (!err && opts->patch && !ARCH_HAS_STUBS) {
		err = fail(-ENOTSUP, "--patch is not available on %s", ARCH_ISA.name);
		error__remedy("leave it out, and probes show the same calls");
	}
	/* The child is forked first, so that it shares none of what follows. */
	if (!err && target->command)
		err = launch__prepare(target->command, target->user, &capture->launch);
	if (err)
		return err;

	allow_many_files();
	capture->interpreters = interpreter_cache__new(opts->source);
	/* Planning while the kernel verifies the programs makes for a quicker start. */
	plans_early = !thread__start(&planner, "early plan", plan_first_target, capture);
	err = load(capture);
	if (plans_early)
		pthread_join(planner, NULL);
	if (err)
		return err;
	spaces__init(&capture->stream.spaces);
	if (mmaps__open(&capture->stream.spaces.mmaps) && !opts->quiet)
		notify("%s; native frames of new libraries may lack names", error__message());
	capture->start_ns = clock__now();
	err = programs__attach(&capture->programs)
		      ?: follower__start(opts, &capture->programs, &capture->dispatch.finder,
					 capture->interpreters, &capture->mailbox, capture->launch,
					 &capture->follower);
	capture->dispatch.sources.follower = capture->follower;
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
	new->stream = (struct stream){ catalog, sink, .natives.lock = PTHREAD_MUTEX_INITIALIZER };
	pthread_mutex_init(&new->mailbox.lock, NULL);
	err = start(new);
	if (!err)
		*capture = take(new);
	return err;
}

/* Pushes what has happened up to `limit`. Returns 1, or 0 if it had to stop short for now. */
static int drain(struct capture *capture, u64 limit)
{
	for (;;) {
		u64 next_message = mailbox__next_ts(&capture->mailbox);
		int result = rings__read(capture->rings, MIN(limit, next_message), dispatch__record,
					 &capture->dispatch);
		struct message message;

		if (result <= 0)
			return result;
		if (next_message > limit)
			break;
		message = mailbox__take(&capture->mailbox);
		result = sources__call(&capture->dispatch.sources, receive, &message);
		message__release(&message);
		if (result)
			return result;
	}
	capture->drained_ns = MAX(capture->drained_ns, limit);
	return 1;
}

static int sweep(struct capture *capture, u64 now)
{
	int err = sources__call(&capture->dispatch.sources, sweep, now);

	if (!err)
		images__sweep(&capture->stream);
	return err;
}

static int tend(struct capture *capture, u64 now)
{
	int err = sources__call(&capture->dispatch.sources, tend, now);
	bool has_gone = capture->stream.gone.len && now >= capture->sweep_ns;

	spaces__advance(&capture->stream.spaces, now);
	if (err || !(has_gone || images__are_to_age(&capture->stream, now)))
		return err;
	capture->sweep_ns = now + SWEEP_NS;
	return sweep(capture, now);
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

int capture__signal_fd(const struct capture *capture)
{
	return capture->signals.fd;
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

/* What happened before SIGUSR2 is to be in the answer. */
static int pass_request(struct capture *capture)
{
	u64 now = clock__now();
	int result = capture->signals.requested ? drain(capture, now) : 0;

	if (result <= 0)
		return result;
	capture->signals.requested = false;
	return sources__call(&capture->dispatch.sources, requested, now)
		       ?: stream__push(&capture->stream,
				       &(struct event){ EVENT_REQUEST, .ts = now });
}

int capture__poll(struct capture *capture)
{
	int timeout_ms = capture->programs.traffic ? BUSY_POLL_MS : CALM_POLL_MS;
	struct launch *launch = (capture->opts->launcher ?: capture)->launch;
	bool caller_waits = capture->opts->caller_waits;
	bool ending = signals__wait(&capture->signals,
				    capture->behind || caller_waits ? 0 : timeout_ms, launch);
	u64 now = clock__now(), settled = now - SETTLING_NS - capture->programs.lateness_ns;
	u64 limit = MIN(settled, capture->drained_ns + (caller_waits ? LONG_SLICE_NS : SLICE_NS));
	int result;

	if (ending || time_is_up(capture, now) || !follower__alive(capture->follower))
		return 0;
	mention_survivors(capture, now);
	result = drain(capture, limit);
	capture->behind = result > 0 && limit < settled;
	if (result > 0)
		result = tend(capture, limit) ?: sink__flush(capture->stream.sink, limit) ?: pass_request(capture);
	return result < 0 ? result : 1;
}

static int push_rest(struct capture *capture, u64 end)
{
	u64 deadline = clock__now() + LAST_WAIT_NS;
	int err;

	/* This also takes in the records of probes that were under way at the end. */
	do
		usleep(SETTLING_NS / NS_PER_US);
	while (!(err = drain(capture, clock__now())) && clock__now() < deadline);
	if (err < 0)
		return err;
	return gaps__push_open(&capture->stream, end)
		       ?: sources__call(&capture->dispatch.sources, finish, end);
}

/* What is left is the launched command, and what the sources hold. */
static void release_kernel(struct capture *capture)
{
	if (capture->follower)
		follower__free(take(capture->follower));
	if (capture->interpreters)
		interpreter_cache__free(take(capture->interpreters));
	sources__tell(&capture->dispatch.sources, detach);
	if (capture->rings)
		rings__free(take(capture->rings));
	programs__free(&capture->programs);
}

int capture__stop(struct capture *capture)
{
	struct event end = { .kind = EVENT_END };
	int err;

	if (capture->stopped)
		return 0;
	capture->stopped = true;
	end.ts = follower__stop(capture->follower);
	capture->slowed = follower__slowed(capture->follower);

	/* The targets need not wait for a slow reader to be rid of their probes. */
	follower__detach(capture->follower);
	sources__tell(&capture->dispatch.sources, detach);
	err = push_rest(capture, end.ts);
	err = err ?: stream__push(&capture->stream, &end) ?: sink__flush(capture->stream.sink, end.ts);
	release_kernel(capture);
	return err;
}

int capture__snapshot(struct capture *capture, struct profile *profile)
{
	u64 now = clock__now();
	int err = 0;

	if (!capture->stopped)
		err = drain(capture, now);
	if (!capture->stopped && err >= 0)
		err = gaps__push_open(&capture->stream, now) ?: sweep(capture, now);
	return err ?: sources__call(&capture->dispatch.sources, snapshot, profile);
}

int capture__catch_up(struct capture *capture)
{
	u64 now = capture->drained_ns;

	return gaps__push_open(&capture->stream, now)
		       ?: sources__call(&capture->dispatch.sources, requested, now);
}

void capture__keep(struct capture *capture)
{
	functions__keep(&capture->stream);
	stacks__keep(&capture->stream);
	sources__tell(&capture->dispatch.sources, keep);
}

double capture__overhead(const struct capture *capture)
{
	double percent;

	if (capture->stopped)
		return 0;
	percent = follower__overhead(capture->follower);
	sources__tell(&capture->dispatch.sources, overhead, &percent);
	return percent;
}

void capture__notify_cost(const struct capture *capture)
{
	if (capture->slowed.pid)
		notify("the tracer slowed pid %u more than twice; %s", capture->slowed.pid,
		       capture->slowed.advice);
}

int capture__wait(struct capture *capture)
{
	int status = 0;

	/* The timeout is for a SIGCHLD that another capture's descriptor has taken. */
	while (capture->launch && !launch__ended(capture->launch, &status))
		signals__wait(&capture->signals, 1000, capture->launch);
	return status;
}

void capture__free(struct capture *capture)
{
	release_kernel(capture);
	dispatch__free(&capture->dispatch);
	parts__free(&capture->stream);
	mailbox__free(&capture->mailbox);
	launch__free(capture->launch);
	signals__close(&capture->signals);
	free(capture);
}
