/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where the entries of a dict are. A key is followed by its value, with or without a hash before.
 */
#pragma once

#include "core/peek.h"

#define MAX_DICT_ENTRIES 65536

struct dict_entries {
	__u64 first_key;
	__u32 stride, count;
};

int dict__entries(struct thread *thread, __u64 dict, struct dict_entries *entries);

/* Not for DICT_TABLE. */
int dict__entries_of_keys(struct thread *thread, __u64 keys, struct dict_entries *entries);
