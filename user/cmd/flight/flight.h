/* SPDX-License-Identifier: MIT */
/*
 * The flight recorder: a sink that keeps the last stretch of events, and writes it out as a
 * recording at SIGUSR2, at a crash, at a trigger and at EVENT_END.
 */
#pragma once

#include "cmd/options/groups.h"
#include "model/trigger.h"

struct flight_opts {
	u64 last_ns; /* 0 if no flight recorder is wanted */
	trigger_list triggers;
	const char *path; /* that the files are named after, or NULL */
	u32 max_files;
	u64 max_size;

	/* private */
	struct watch_opts watch;
	pattern_list timed;
};

extern const struct option flight_options[];
#define FLIGHT_GROUP(owner, field) GROUP("Flight", flight_options, owner, field)

/*
 * Asks the capture for SIGUSR2 and for the events that the triggers need. `filter` is the one that
 * the capture will get. Where calls are not exact, the triggers' functions are timed as by `watch`:
 * its `only` then lists those, after any that were to be timed already. A failure is one of usage.
 */
int flight_opts__fit(struct flight_opts *opts, struct capture_opts *capture, struct filter *filter);

/* Takes paired events; samples need no pairing. Fails if no file could be made. */
int flight__new(const struct flight_opts *opts, struct catalog *catalog, struct sink **sink);

/* Call it after each poll. It starts to write a file if one is due, and does not wait for that. */
int flight__tend(struct sink *sink, struct capture *capture);

/* For catalog__rotate(). */
void flight__keep(struct sink *sink);
