/* SPDX-License-Identifier: MIT */
/*
 * Tells from the hits of watchpoints where calls begin and end. A hit counts only if the state of
 * its frame bears it out. If a call turns out to have ended unseen, the process gets call probes.
 */
#pragma once

#include "sources/watch/timed_calls.h"

int watch_hits__decode(struct source_state *self, const struct record *record, size_t size);

/* The call has ended unseen. This frees it. */
int watch_hits__miss(struct source_state *self, struct open_call *call);

/* A watched function is running in a frame whose call is not open. */
int watch_hits__check_stray(struct source_state *self, const struct watch_frame_record *frame);
