/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Why the running thread is leaving its CPU, by the system call that it is in. */
#pragma once

#include "core/maps.h"

/* Takes the task's state, or 0 if it was preempted. Returns an enum off_cpu. */
__u32 wait__reason(struct thread *thread, __u32 state);
