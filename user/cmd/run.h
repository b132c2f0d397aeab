/* SPDX-License-Identifier: MIT */
/*
 * What every command that reads events shares: the source, live or recorded, the stages after it,
 * the output, the closing summary and the exit status.
 *
 *	capture or recording -> summary -> pairing -> --if -> filter -> the command's sink, a
 *recorder
 */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/results.h"
#include "model/builder.h"
#include "model/summary.h"
#include "proc/destination.h"
#include "store/recording.h"

struct run_opts {
	struct capture_opts capture;
	const char *input;
	const char *record; /* where to write a recording, or NULL */
	struct filter filter;
	struct display_opts display;
	struct output_opts output;
	bool measured; /* times are not to be estimated */
};

/* Else a recording is read, and the pids of the target pick its processes. */
static inline bool run_opts__is_live(const struct run_opts *opts)
{
	return !opts->input && target__is_given(&opts->capture.target);
}

struct run {
	struct run_opts *opts; /* a command may adjust them until run__start() */
	struct catalog *catalog;
	struct results results; /* views write to `results.out` */
	struct summary *summary;
	struct capture *capture;
	struct recording *recording;

	/* For a command to set before run__start(). */
	struct filter filter;  /* that the kernel and the stage apply; at first the options' */
	struct sink *observer; /* gets what the sink gets; the run owns it */
	bool unpaired;	       /* the sink takes events straight from the summary */
	bool shows_crashes;    /* so those of a live target need no report on stderr */
	bool shows_totals;     /* of calls, which are estimates where that can be */
	bool exports;	       /* in a format that may have no room to say so */
	bool own_summary;      /* the command prints it, so keep every process, and add nothing */

	int status; /* to exit with, unless something has failed */

	const struct run *compared; /* a second, finished run, whose summary follows this one's */

	struct sink *pairing, *filtering, *processes, *sink;

	/* private */
	struct sink *crash_report, *recorder, *tee, *judge;
	struct destination file;
	struct summary *selected; /* of what the filter lets through */
	struct output standard_error;
	bool stopped, start_failed, printing;
	u64 next_progress;
	bool progress_shown;
};

/*
 * Opens the recording if there is one, calls `body`, reports how things went, waits for a launched
 * command, and returns the exit status. `body` returns 0 or an error that is not yet printed.
 */
int run__command(struct run_opts *opts, const char *command_line, int (*body)(struct run *run));

/* The same, with the results open. */
int run__print(struct run_opts *opts, const char *command_line, int (*body)(struct run *run));

/* Opens -o or stdout. Call it before the start, so that a bad path wastes no capture. */
int run__open_results(struct run *run);

/* Whether anything was captured so far. Until then, no earlier file may be replaced. */
bool run__has_results(const struct run *run);

/* Call it before the first result: ends the progress line, and starts a pager where one fits. */
void run__begin_printing(struct run *run);

/* Starts the source. The run owns the sink from here on; NULL drops the events. */
int run__start(struct run *run, struct sink *sink);

/* The last step of that, for a run whose stages are there already. */
int run__start_capture(struct run *run);

/* Pushes some events. Returns 1 while there may be more, and 0 once EVENT_END was pushed. */
int run__step(struct run *run);

/* For catalog__rotate(): what a live source and the stages hold. */
void run__keep(struct run *run);

/* Steps to the end. Afterwards nothing more is pushed, whatever the result. */
int run__drain(struct run *run);

/* Ends a capture early, with its last events. */
int run__stop(struct run *run);

/*
 * Starts and drains the source into a new, filtered profile: summed in the kernel where that gives
 * the same result, else from events. After damage to a recording it gives both an error and the
 * profile of what came before.
 */
int run__gather_profile(struct run *run, const struct builder_opts *shape,
			struct profile **profile);

/* Refuses the capture options that could not show in such a profile. */
int run__check_profile_opts(const struct run_opts *opts);

/* For a second recording within a command; run__command() does these for the first. */
int run__open(struct run *run, struct run_opts *opts);
void run__free(struct run *run);
