/* SPDX-License-Identifier: MIT */
/*
 * Places the probes of a tracee, and takes them out.
 *
 * A process is best off with probes of its own, which slow nobody else. But those take time to
 * attach, and a forked child cannot wait: so before a fork the bridge goes up, the child starts on
 * it, and it gets its own probes if it lives long enough.
 */
#pragma once

#include "attach/tracee.h"

/* How a process stands while it is examined. */
enum moment {
	MOMENT_RUNNING,	 /* it was there before the capture */
	MOMENT_HELD,	 /* it waits in the loader */
	MOMENT_TOO_LATE, /* it has started during the capture, and nothing held it */
};

/*
 * Looks for an interpreter, or for new libraries, and probes them. Fails with -ENOEXEC if there is
 * none; any other failure has been announced as the reason why the process is not traced.
 */
int probes__examine(struct tracee *tracee, enum moment moment);

void probes__before_fork(struct tracee *tracee);
void probes__after_fork(struct tracee *parent, struct tracee *child);

/* For a child that is not followed: it has a copy of the breakpoints, which would slow it. */
void probes__shed_child(struct tracee *parent);

void probes__lose_leader(struct tracee *tracee, u64 when);

/* Takes its call probes off, which opens a gap, and puts them back. */
void probes__lift(struct tracee *tracee);
void probes__resume(struct tracee *tracee);

/* For `watch`, which has call probes only where it needs them. */
void probes__set_calls(struct tracee *tracee, bool wanted);

/* Does what was put off until `due_ns`. */
void probes__tend(struct tracee *tracee, u64 now);

/* At `jit_due_ns`: gives the process up if its JIT has come on. */
void probes__check_jit(struct tracee *tracee, u64 now);
