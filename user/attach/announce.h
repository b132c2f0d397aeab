/* SPDX-License-Identifier: MIT */
/* What the follower says about a process, as events in the stream. */
#pragma once

#include "attach/tracee.h"

/* With a reason, it is not traced. */
void announce__process(const struct tracee *tracee, const char *reason);

/* No event: only that the image has been looked at, and has no interpreter so far. */
void announce__examined(const struct tracee *tracee);

void announce__lifted(const struct tracee *tracee, const char *cause);
void announce__resumed(const struct tracee *tracee);
void announce__gone(const struct tracee *tracee);
void announce__gap(const struct tracee *tracee, u64 since, const char *cause);
void announce__note(const struct tracee *tracee, const char *text);
