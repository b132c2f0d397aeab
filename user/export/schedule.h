/* SPDX-License-Identifier: MIT */
/* Who ran and who waited, on a timeline: thread states, CPUs, the GIL, and wake-up arrows. */
#pragma once

#include "export/lanes.h"

void schedule__out(struct lanes *lanes, struct lane_thread *thread, const struct event *event);
void schedule__in(struct lanes *lanes, struct lane_thread *thread, const struct event *event);

/* Draws the state that the thread is in when it, or the recording, ends. */
void schedule__end(struct lanes *lanes, struct lane_thread *thread, u64 now);

/* Draws the holder's side of a wait for the GIL. */
void schedule__gil_held(struct lanes *lanes, const struct event *event);
