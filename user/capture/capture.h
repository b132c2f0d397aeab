/* SPDX-License-Identifier: MIT */
/* A live capture: it finds the targets, probes them, follows their children and drains events. */
#pragma once

#include "base/clock.h"
#include "model/filter.h"
#include "model/ledger.h"
#include "model/profile.h"
#include "model/sink.h"
#include "model/timed_call.h"
#include "python/plan/plan.h"

/* Exactly one of pids, command, all and cgroup is given. */
struct target {
	VEC(u32) pids;
	char **command;	  /* to launch */
	const char *user; /* to launch it as */
	bool all;
	const char *cgroup;
	bool no_follow;
};

enum link_kind {
	LINK_BEST,
	LINK_MULTI,
	LINK_PERF,
};

/* Times each call of the functions that the filter's `only` names. */
struct watch_opts {
	u64 slow_ns;
	bool arguments;
	bool exact; /* by call probes, also where watchpoints would do */
	int (*on_call)(void *context, const struct timed_call *call);
	void *context;
};

struct capture_opts {
	struct target target;
	const char *command_line; /* the tracer's own, for EVENT_START */
	u64 duration_ns;	  /* 0 for no limit */

	enum call_mode call_mode;
	bool aggregate;	 /* exact calls go to capture__snapshot(), not to the sink */
	bool per_thread; /* with a tree for each thread */
	u32 sample_hz;
	bool idle;

	bool no_sched;
	u32 extra_events;
	bool builtins;
	pattern_list natives; /* LIB:PAT */
	bool native_stacks;
	const struct watch_opts *watch; /* or NULL */
	struct ledger *ledger; /* or NULL; it gets the pages that the targets write and free */
	double max_overhead;   /* percent; 0 for no budget */

	/*
	 * Lets the kernel leave out events that this filter would drop. It may leave out fewer, so
	 * the filter is still to be applied; in an aggregate, all but min_duration_ns is.
	 */
	const struct filter *filter;

	u64 buffer_size; /* of each CPU's ring; 0 for the default */
	enum probe_source source;
	enum link_kind link;
	/* A stopped capture whose launched command is to get the signals that this one reads. */
	const struct capture *launcher;
	bool quiet; /* someone else has the terminal: no ready line and no warnings on stderr */
};

/* The shortest stall that is reported. */
static inline u64 capture_opts__stall_ns(const struct capture_opts *opts)
{
	return (opts->filter ? opts->filter->min_duration_ns : 0) ?: 20 * NS_PER_MS;
}

struct capture;

/*
 * Loads, attaches, and launches the command if there is one. From here until capture__free(),
 * SIGINT, SIGTERM and SIGHUP end the capture instead of the program. `opts` must outlive it.
 */
int capture__start(const struct capture_opts *opts, struct catalog *catalog, struct sink *sink,
		   struct capture **capture);

/*
 * Waits a few milliseconds at most, then pushes the events that are due and flushes the sink.
 * Returns 1 while there may be more, and 0 once the time is up, the targets are gone or a signal
 * came.
 */
int capture__poll(struct capture *capture);

/* When the targets that were there at the start had all been taken in; 0 until then. */
u64 capture__ready_ns(const struct capture *capture);

/* With a ledger: whether SIGUSR2 has come since the last time that this was asked. */
bool capture__take_request(struct capture *capture);

/* Detaches, and pushes the last events and EVENT_END. */
int capture__stop(struct capture *capture);

/* Adds what was aggregated since the last snapshot, running calls included. Also after a stop. */
int capture__snapshot(struct capture *capture, struct profile *profile);

/* The probes' estimated cost to the process that pays most, in percent of its untraced time. */
double capture__overhead(const struct capture *capture);

/*
 * Waits for the launched command, passing signals on, and returns its exit status as a shell would
 * give it; 0 if nothing was launched.
 */
int capture__wait(struct capture *capture);

/* After capture__start() failed with a command to launch: 125, 126 or 127, as for env(1). */
int capture__launch_status(void);

void capture__free(struct capture *capture);
DEFINE_CLEANUP(struct capture *, capture__free)
