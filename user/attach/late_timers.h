/* SPDX-License-Identifier: MIT */
/*
 * Timers whose program is loaded in the middle of a capture, with the maps of the others. So the
 * many captures that never need it do not wait for the verifier.
 */
#pragma once

#include "kernel/programs.h"
#include "kernel/timers.h"

struct late_timers {
	struct bpf_object *object;
	struct timers *timers;
};

/* `opts.program` is one that was not picked. Does nothing if they run already. */
int late_timers__start(struct late_timers *late, const struct programs *programs,
		       struct timers_opts opts);
void late_timers__free(struct late_timers *late);
