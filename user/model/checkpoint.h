/* SPDX-License-Identifier: MIT */
/*
 * What a stream of paired events has left standing: its processes, their names, the open calls and
 * the waiting threads. From that the stream can begin anew, as if a capture had attached just then.
 */
#pragma once

#include "model/sink.h"

struct checkpoint;

struct checkpoint *checkpoint__new(void);
void checkpoint__free(struct checkpoint *checkpoint);
DEFINE_CLEANUP(struct checkpoint *, checkpoint__free)

void checkpoint__track(struct checkpoint *checkpoint, const struct event *event);

/* Pushes the open calls, as context, and the start of each wait. All get the time `ts`. */
int checkpoint__push_threads(const struct checkpoint *checkpoint, u64 ts, struct sink *sink);

/* The same, after an EVENT_START, the processes and the names. */
int checkpoint__push_all(const struct checkpoint *checkpoint, u64 ts, struct sink *sink);

/* For catalog__rotate(). */
void checkpoint__keep(const struct checkpoint *checkpoint, struct catalog *catalog);
