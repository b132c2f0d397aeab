/* SPDX-License-Identifier: MIT */
/* Polls the agent's capture as seldom as it can, and keeps its memory bounded. */
#pragma once

#include "agent/agent.h"
#include "cmd/flight/flight.h"
#include "cmd/run.h"

/* A body for run__command(). There is a flight recorder if its options ask for one. */
int loop__run(struct run *run, struct agent_opts *agent, const struct flight_opts *flight);
