/* SPDX-License-Identifier: MIT */
/*
 * Reads the ring buffers as one stream, in order of time. libbpf's reader cannot look at a record
 * without taking it; this one can, and so merges in place with no copy and no sort.
 */
#pragma once

#include "base/reader.h"
#include "record.h"

struct bpf_object;
struct rings;

struct bpf_map *rings__busy_map(const struct bpf_object *object, int index);

/* They are to be freed even if it fails. */
int rings__open(const struct bpf_object *object, struct rings **rings);
void rings__free(struct rings *rings);

/* `size` is at least that of the head. A negative result stops the reading. */
typedef int (*record_fn)(void *context, const struct record *record, size_t size);

/*
 * Hands over the records up to `limit`, a time that has passed. Returns 1 if that was all of them,
 * and 0 if one is still being written and holds up the rest.
 */
int rings__read(struct rings *rings, u64 limit, record_fn fn, void *context);
