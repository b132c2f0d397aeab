/* SPDX-License-Identifier: MIT */
/* A live capture: it finds the targets, probes them, follows their children and drains events. */
#pragma once

#include "attach/options.h"
#include "model/profile.h"
#include "model/sink.h"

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

/* Readable when a poll has a signal to see to. */
int capture__signal_fd(const struct capture *capture);

/* When the targets that were there at the start had all been taken in; 0 until then. */
u64 capture__ready_ns(const struct capture *capture);

/* Between polls: pushes the part so far of what is told only at its end, such as a gap. */
int capture__catch_up(struct capture *capture);

/* Detaches, and pushes the last events and EVENT_END. */
int capture__stop(struct capture *capture);

/* Adds what was aggregated since the last snapshot, running calls included. Also after a stop. */
int capture__snapshot(struct capture *capture, struct profile *profile);

/* For catalog__rotate(), unless the capture follows memory. */
void capture__keep(struct capture *capture);

/* The probes' estimated cost to the process that pays most, in percent of its untraced time. */
double capture__overhead(const struct capture *capture);

/* For the summary: names cheaper ways, if the capture made a process much slower. */
void capture__notify_cost(const struct capture *capture);

/*
 * Waits for the launched command, passing signals on, and returns its exit status as a shell would
 * give it; 0 if nothing was launched.
 */
int capture__wait(struct capture *capture);

void capture__free(struct capture *capture);
DEFINE_CLEANUP(struct capture *, capture__free)
