/* SPDX-License-Identifier: MIT */
/*
 * Brings the call trees in the BPF maps into a profile. The maps only ever count up, so the tree
 * reader remembers what it has taken of each node, and takes the difference.
 */
#pragma once

#include "capture/stream.h"

struct tree_reader;

struct tree_reader *tree_reader__new(struct stream *stream);
void tree_reader__free(struct tree_reader *tree_reader);

/* Reads the maps as of `now`, and deletes the nodes of retired images. */
int tree_reader__gather(struct tree_reader *tree_reader, u64 now);

/* Adds what has been gathered since the last time. */
void tree_reader__deliver(struct tree_reader *tree_reader, struct profile *profile);
