// SPDX-License-Identifier: MIT
#include "cmd/agent/loop.h"

#include "base/alloc.h"
#include "base/error.h"

/* Waking up costs more than a few records do. The rings are drained sooner as they get work. */
#define CALM_WAIT_MS   250
#define BUSY_WAIT_MS   4
#define WORK_A_POLL_MS 2

struct loop {
	struct sink sink;
	struct run *run;
	struct agent *agent;
	struct sink *flight; /* or NULL */
	u64 polled_ns;
	int wait_ms;
};

static int push(struct sink *sink, const struct event *event)
{
	struct loop *loop = container_of(sink, struct loop, sink);

	return sink__push(agent__sink(loop->agent), event)
		       ?: loop->flight ? sink__push(loop->flight, event)
				       : 0;
}

static int flush(struct sink *sink, u64 now)
{
	struct loop *loop = container_of(sink, struct loop, sink);

	return loop->flight ? sink__flush(loop->flight, now) : 0;
}

static void release(struct sink *sink)
{
	struct loop *loop = container_of(sink, struct loop, sink);

	if (loop->agent)
		sink__free(agent__sink(loop->agent));
	sink__free_guard(&loop->flight);
	free(loop);
}

/*
 * The stacks of sleepers are read in the polls at the start. With timed calls, a process that
 * imports a module is held until the next poll.
 */
static void pace(struct loop *loop, u64 work_ns)
{
	const struct capture_opts *opts = &loop->run->opts->capture;
	u64 now = clock__now(), ready = capture__ready_ns(loop->run->capture);
	u64 wait_ms = (now - loop->polled_ns) * WORK_A_POLL_MS / MAX(work_ns, 1);
	u64 end = opts->duration_ns ? ready + opts->duration_ns : UINT64_MAX;

	if (opts->watch || !ready || loop->polled_ns < ready + BUSY_WAIT_MS * NS_PER_MS)
		wait_ms = 0;
	wait_ms = MIN(wait_ms, (end - MIN(now, end)) / NS_PER_MS);
	loop->wait_ms = (int)MIN(MAX(wait_ms, BUSY_WAIT_MS), CALM_WAIT_MS);
	loop->polled_ns = now;
}

static void rotate(struct loop *loop)
{
	capture__keep(loop->run->capture);
	agent__keep(loop->agent);
	if (loop->flight)
		flight__keep(loop->flight);
	catalog__rotate(loop->run->catalog);
}

/* `now` is when the poll began. */
static int tend(struct loop *loop, u64 now)
{
	struct run *run = loop->run;
	int err = agent__ends_pull(loop->agent, now) ? capture__catch_up(run->capture) : 0;

	if (!err && loop->flight)
		err = flight__tend(loop->flight, run->capture);
	if (catalog__size(run->catalog) > GENERATION_SIZE)
		rotate(loop);
	return err ?: agent__tend(loop->agent, run->summary, capture__overhead(run->capture), now);
}

/* Returns 1 to go on and 0 to end. */
static int step(struct loop *loop)
{
	u64 began_ns, cpu_ns;
	int result;

	agent__wait(loop->agent, capture__signal_fd(loop->run->capture), loop->wait_ms);
	began_ns = clock__now();
	cpu_ns = clock__read(CLOCK_THREAD_CPUTIME_ID);
	result = run__step(loop->run);
	if (result <= 0)
		return result;
	pace(loop, clock__read(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
	return tend(loop, began_ns) ?: 1;
}

int loop__run(struct run *run, struct agent_opts *agent, const struct flight_opts *flight)
{
	struct first_error first = {};
	struct loop *loop = xmemdup(&(struct loop){ { push, flush, .free = release }, .run = run },
				    sizeof(*loop));
	int result = flight->last_ns ? flight__new(flight, run->catalog, &loop->flight) : 0;

	result = result ?: agent__open(agent, run->catalog, &loop->agent);
	if (result) {
		release(&loop->sink);
		return result;
	}
	run->unpaired = true;
	result = run__start(run, &loop->sink);
	if (result)
		return result;
	while ((result = step(loop)) > 0)
		;
	first_error__keep(&first, result);
	first_error__keep(&first, run__stop(run));
	first_error__keep(&first, agent__finish(loop->agent));
	return first_error__restore(&first);
}
