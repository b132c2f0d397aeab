/* SPDX-License-Identifier: MIT */
/*
 * The stage for -t. It keeps paired events in order by holding them until the oldest open call has
 * either returned or lasted long enough, so the stream is late by `min_ns` at most.
 */
#pragma once

#include "model/sink.h"

struct sink *threshold__new(u64 min_ns, struct sink *next);

/* For catalog__rotate(). */
void threshold__keep(struct sink *sink, struct catalog *catalog);
