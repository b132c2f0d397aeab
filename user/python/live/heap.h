/* SPDX-License-Identifier: MIT */
/* Finds the objects of some types by going through a process's memory, whatever refers to them. */
#pragma once

#include "python/live/remote.h"

typedef VEC(u64) object_list;

/*
 * Appends what looks like such an object, and has references. It reads only pages that are
 * resident, and leaves shared those that are.
 */
int heap__find(const struct remote *remote, const u64 *types, size_t count, object_list *found);
