/* SPDX-License-Identifier: MIT */
/* What the follower says about its processes: events in the stream, and the ready line. */
#pragma once

#include "attach/tracee.h"

/* With a reason, it is not traced. */
void announce__process(const struct tracee *tracee, const char *reason);

/* A message without an event. `cause` is for MESSAGE_LIFTED. */
void announce__change(const struct tracee *tracee, enum message_kind kind, const char *cause);

void announce__gap(const struct tracee *tracee, u64 since, const char *cause);
void announce__note(const struct tracee *tracee, const char *text);

/* The line that tells the user, and scripts, that the probes are live. `word` opens it. */
void announce__ready(const struct tracees *tracees, const char *word);
bool announce__has_python(const struct tracees *tracees);
