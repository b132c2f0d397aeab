/* SPDX-License-Identifier: MIT */
/* `record --last`: a run that feeds a flight recorder, and whose memory stays flat for ever. */
#pragma once

#include "cmd/flight/flight.h"
#include "cmd/run.h"

/* The run's filter is the capture's. What is recorded goes by that of its options. */
int flight__run(struct run *run, const struct flight_opts *opts);
