/* SPDX-License-Identifier: MIT */
/* A sink that keeps metrics and profiles of a capture, and serves and pushes them. */
#pragma once

#include "agent/pushes.h"
#include "http/address.h"
#include "model/summary.h"

struct agent_opts {
	struct listen_address listen;
	struct push_opts push;
	label_list labels;
	bool waits; /* are sampled */
};

struct agent;

/* Begins to listen, and says where. Free it as a sink. `opts` must outlive it. */
int agent__open(struct agent_opts *opts, struct catalog *catalog, struct agent **result);
struct sink *agent__sink(struct agent *agent);

/* Waits for a request, for something to be due, or for `other` to be readable. */
void agent__wait(struct agent *agent, int other, int longest_ms);

/* Whether a pulled profile is over, and so wants the waits that are under way. */
bool agent__ends_pull(const struct agent *agent, u64 now);

/* After each poll: answers and pushes. `overhead` is as capture__overhead() has it. */
int agent__tend(struct agent *agent, const struct summary *summary, double overhead, u64 now);

/* For catalog__rotate(). */
void agent__keep(const struct agent *agent);

/* After the last event: answers and pushes what there is so far, and stops listening. */
int agent__finish(struct agent *agent);
