/* SPDX-License-Identifier: MIT */
/* The registers of a thread and copies of its stack, from which it can be unwound at any time. */
#pragma once

#include "arch/arch.h"
#include "base/reader.h"
#include "base/vec.h"

struct memory_copy {
	u64 address;
	const void *bytes;
	size_t size;
};

struct snapshot {
	struct registers registers;
	VEC(struct memory_copy) memory;
};

/* False if that word was not copied. */
static inline bool snapshot__read(const struct snapshot *snapshot, u64 address, u64 *word)
{
	vec__for_each(&snapshot->memory, copy) {
		struct reader bytes = reader__of(copy->bytes, copy->size);

		reader__bytes(&bytes, address - copy->address);
		if (reader__left(&bytes) >= sizeof(*word)) {
			*word = reader__u64(&bytes);
			return true;
		}
	}
	return false;
}
