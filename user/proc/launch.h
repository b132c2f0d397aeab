/* SPDX-License-Identifier: MIT */
/*
 * Starts a command as if the tracer were not there. The child exists, and so can be probed, before
 * it is let go to exec.
 */
#pragma once

#include <signal.h>
#include <sys/signalfd.h>

#include "base/base.h"

struct launch;

/*
 * Finds the command on PATH and forks, as `user`, or under sudo as the one who ran it. If the
 * tracer dies before launch__release(), the child execs all the same.
 */
int launch__prepare(char **argv, const char *user, struct launch **launch);
u32 launch__pid(const struct launch *launch);
const char *launch__path(const struct launch *launch);

/* Lets the child go, and returns once its exec has succeeded or failed. */
int launch__release(struct launch *launch);

/* 125, 126 or 127, as for env(1), after one of the above failed; else 125. */
int launch__failure_status(void);

/* Passes on a signal that the tracer got, unless the command got it too. */
void launch__forward(struct launch *launch, const struct signalfd_siginfo *signal);

/* Without waiting: true once the command has ended, with its status or 128 + its signal. */
bool launch__ended(struct launch *launch, int *status);

/* A child that was never released is ended without running the command. */
void launch__free(struct launch *launch);
DEFINE_CLEANUP(struct launch *, launch__free)
