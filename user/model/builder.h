/* SPDX-License-Identifier: MIT */
/*
 * The sink that adds paired events to a profile: samples if the profile's mode is CALLS_SAMPLED,
 * else calls. EVENT_START sets that mode. A call's time is added when it returns, and net
 * times are estimated at EVENT_END.
 */
#pragma once

#include "model/profile.h"
#include "model/sink.h"

struct builder_opts {
	bool by_thread;	 /* a tree for each thread */
	bool by_line;	 /* samples: a node for each line of a function */
	bool no_idle;	 /* samples: leave out time off the CPU */
	bool no_latency; /* no histograms, which take most of a node's memory */
};

/* `opts` is copied, and may be NULL. */
struct sink *builder__new(struct profile *profile, const struct builder_opts *opts);

/* Goes on in another profile with the same catalog, which gets the mode. Then free the old. */
void builder__switch(struct sink *sink, struct profile *profile);
