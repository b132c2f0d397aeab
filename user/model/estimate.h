/* SPDX-License-Identifier: MIT */
/* Estimates each node's time without the tracer. docs/net-times.md has the method. */
#pragma once

#include "model/profile.h"

/*
 * Sets `net` in the nodes of a finished profile of exact calls, from their evidence. Does nothing
 * if there were no ticks to gather any.
 */
void profile__estimate(struct profile *profile, const struct pricing *pricing);

/* Puts the estimates, if there are any, in the place of the measured times. */
void profile__prefer_net(struct profile *profile);
