/* SPDX-License-Identifier: MIT */
/* Samples: one for each tick that finds a thread running, and with --idle its time off the CPU. */
#pragma once

#include "capture/stream.h"

int samples__decode(struct stream *stream, const struct record *record, size_t size);
int samples__decode_idle(struct stream *stream, const struct record *record, size_t size);
int samples__decode_idle_over(struct stream *stream, const struct record *record, size_t size);

/* For a thread that was off its CPU before the capture began. */
void samples__begin_idle(struct stream *stream, u32 pid, u32 tid, stack_ref stack, u64 since);

/* A long sleep is pushed in parts, so that it shows while it lasts. */
int samples__push_idlers(struct stream *stream, u64 now);

void samples__forget_thread(struct stream *stream, u32 tid);
