/* SPDX-License-Identifier: MIT */
/*
 * Places the probes of a tracee, and takes them out.
 *
 * Each process has probes of its own, with a pid filter, so that they slow nobody else. Those take
 * time to attach, for which a new process is held.
 */
#pragma once

#include "attach/holds.h"
#include "notification.h"

/*
 * Looks for an interpreter, or for new libraries, and probes them. Fails with -ENOEXEC if there is
 * none; any other failure has been announced as the reason why the process is not traced.
 * `start` is NULL for a process that was there before the capture.
 */
int probes__examine(struct tracee *tracee, const struct start *start);

void probes__after_fork(struct tracee *parent, struct tracee *child, const struct start *start);

/* For a child that is not followed: it has a copy of the breakpoints, which would slow it. */
void probes__shed_child(struct tracee *parent);

/* A pid filter depends on one thread, so the probes move on when that exits. */
void probes__lose_thread(struct tracee *tracee, u32 tid, u64 when);

/* These take off its call probes, or all of them, which opens a gap. `cause` is a constant. */
void probes__lift(struct tracee *tracee, const char *cause);
void probes__suspend(struct tracee *tracee, const char *cause);
void probes__resume(struct tracee *tracee);

/* For `watch`, which has call probes only where it needs them. */
void probes__add_calls(struct tracee *tracee);

/* Does what was put off until `due_ns`. */
void probes__tend(struct tracee *tracee);

/* At `jit_due_ns`: samples the process instead if its JIT has come on. */
void probes__check_jit(struct tracee *tracee, u64 now);

/* For a NOTIFICATION_PATCH_*. */
void probes__advance_patch(struct tracee *tracee, const struct notification *notification);
