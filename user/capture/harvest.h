/* SPDX-License-Identifier: MIT */
/*
 * Brings the call trees in the BPF maps into a profile. The maps only ever count up, so the harvest
 * remembers what it has taken of each node, and takes the difference.
 */
#pragma once

#include "capture/stream.h"

struct harvest;

struct harvest *harvest__new(struct stream *stream);
void harvest__free(struct harvest *harvest);

/* Reads the maps as of `now`, and deletes the nodes of retired images. */
int harvest__gather(struct harvest *harvest, u64 now);

/* Adds what has been gathered since the last time. */
void harvest__deliver(struct harvest *harvest, struct profile *profile);
