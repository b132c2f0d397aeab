/* SPDX-License-Identifier: MIT */
/* Reading a whole BPF hash map. */
#pragma once

#include "base/base.h"

struct bpf_map;

/* Returns true to have the entry deleted. */
typedef bool (*entry_fn)(void *context, const void *key, const void *value);

/* Entries that come or go meanwhile may be missed, but none is seen twice. */
int bpf_map__visit(const struct bpf_map *map, entry_fn fn, void *context);
