/* SPDX-License-Identifier: MIT */
/* What a capture is asked for. */
#pragma once

#include "model/filter/filter.h"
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

/* Asks for an EVENT_TIMED_CALL for each call of the functions that the filter's `only` names. */
struct watch_opts {
	u64 slow_ns;
	bool exact; /* by call probes, also where watchpoints would do */
};

/* A process that the probes have slowed more than twice, if `pid` is not 0. */
struct slowed {
	u32 pid;
	const char *advice;
};

struct capture_opts {
	struct target target;
	const char *command_line; /* the tracer's own, for EVENT_START */
	u64 duration_ns;	  /* 0 for no limit */
	bool takes_requests;	  /* SIGUSR2 gives an EVENT_REQUEST, as it does for watch and mem */

	enum call_mode call_mode;
	bool aggregate;	 /* exact calls go to capture__snapshot(), not to the sink */
	bool patch;	 /* exact calls come from stubs in the interpreter, where they can */
	bool per_thread; /* with a tree for each thread */
	bool estimates;	 /* exact calls come with evidence of their time without the tracer */
	u32 sample_hz;
	bool idle;

	bool no_sched, no_thread_names;
	bool every_exit; /* of a process that was announced is told, also one that went unseen */
	u32 extra_events;
	bool is_patient; /* events may be held for any time, until an exception is settled */
	bool builtins;
	pattern_list natives; /* LIB:PAT */
	bool native_stacks;
	bool all_threads;		/* a crash brings an EVENT_SAMPLE for each other thread */
	const struct watch_opts *watch; /* or NULL */
	double max_overhead;		/* percent; 0 for no budget */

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
	bool caller_waits; /* between polls, which then do not; see capture__signal_fd() */
	bool sparing; /* of stacks: frequent waits are sampled, and stalls look only at known loops
		       */
	bool quiet;   /* someone else has the terminal: no ready line and no warnings on stderr */
};

static inline bool capture_opts__aggregates(const struct capture_opts *opts)
{
	return opts->call_mode == CALLS_EXACT && opts->aggregate;
}
