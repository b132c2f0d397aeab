// SPDX-License-Identifier: MIT
#include "base/vec.h"

#include "base/alloc.h"

void *vec__grow(void *items, size_t *cap, size_t needed, size_t item_size)
{
	size_t grown = MAX(MAX(needed, *cap * 2), 8);

	items = xreallocarray(items, grown, item_size);
	memset((char *)items + *cap * item_size, 0, (grown - *cap) * item_size);
	*cap = grown;
	return items;
}
