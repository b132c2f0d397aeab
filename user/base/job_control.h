/* SPDX-License-Identifier: MIT */
/*
 * Puts off a stop by SIGTSTP, SIGTTIN or SIGTTOU until one background thread has prepared for it.
 * The main thread may be anywhere meanwhile, also in a write that never ends.
 */
#pragma once

#include "base/base.h"

/* On the main thread. Returns a descriptor that is readable while a stop is due, or an error. */
int job_control__begin(void);

/* Makes a stop that is still due, and puts off no more. */
void job_control__end(void);

bool job_control__stop_is_due(void);

/* On the background thread: stops the process, and returns once that has been continued. */
void job_control__stop(void);

/* Around the start of a library that handles those signals only if nobody else does. */
void job_control__step_aside(void);
void job_control__step_in(void);
