/* SPDX-License-Identifier: MIT */
/*
 * The first stage of a pipeline: it counts what passes, and keeps what a user must know to trust
 * the output. view/info.h prints it.
 */
#pragma once

#include "model/filter/filter.h"
#include "model/profile.h"
#include "model/sink.h"

struct summary_cause {
	const char *cause;
	u64 count;
	u64 duration_ns; /* of gaps */
};

typedef VEC(struct summary_cause) cause_list;

struct summary_process {
	u32 pid;
	struct process_event about; /* the latest, with the first parent */
	struct event *copy;	    /* which holds its strings */
	bool was_traced, exited;
	bool exit_unseen; /* so it has no status */
	u32 status, signal;
};

struct summary {
	struct sink sink; /* sink__free() and summary__free() do the same */
	struct start_event start;
	u64 start_ts, last_ts;
	bool ended; /* EVENT_END came */

	u64 events; /* of the targets; not those that describe the capture */
	u64 counts[NR_EVENT_KINDS];
	u64 context_frames; /* the calls among them that were found running */
	u64 aggregated;	    /* calls that were counted in the kernel, or timed */
	bool has_tree;	    /* the kernel's has time in it, if only that of calls found running */
	bool found_busy;    /* a thread was at work in such calls */
	u64 lost;
	cause_list losses, notes, gaps;

	VEC(struct summary_process) processes;
	u64 traced;		/* processes that were, at some time */
	u64 forgotten_untraced; /* exited, and no longer in `processes` */

	/* If this is set, `tids` gets the first few threads, and all that it asks for. */
	const struct filter *thread_filter;
	VEC(u32) tids;

	/* private */
	bool keep_exited;
	size_t exited_untraced;
	struct hashmap running;
	struct intern strings;
};

/*
 * `next` may be NULL. With `keep_exited`, `processes` has every process, in order of appearance.
 * Without, memory is bounded: of those that exited it has only the first thousand untraced ones.
 */
struct summary *summary__new(struct sink *next, bool keep_exited);
void summary__free(struct summary *summary);
DEFINE_CLEANUP(struct summary *, summary__free)

bool summary__has_thread(const struct summary *summary, u32 tid);

/* Whether a call, or any event at a place in a target, was captured. */
bool summary__has_findings(const struct summary *summary);

static inline u64 summary__duration_ns(const struct summary *summary)
{
	return summary->last_ts - MIN(summary->start_ts, summary->last_ts);
}

/* Counts the calls of a profile that came from the kernel, and so passed as no events. */
void summary__add_profile(struct summary *summary, const struct profile *profile);
