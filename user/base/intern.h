/* SPDX-License-Identifier: MIT */
/* Gives each distinct run of bytes a number, counting from 0. Zeroed, the table is empty. */
#pragma once

#include "base/hashmap.h"
#include "base/vec.h"

struct interned {
	char *data; /* followed by a NUL; never moves */
	u32 size;
	bool kept;
};

struct intern {
	VEC(struct interned) all;
	struct hashmap by_hash;
	VEC(u32) vacant;
	size_t size; /* about the memory of what was added since the last sweep */
};

u32 intern__add(struct intern *table, const void *data, size_t size);
bool intern__has(const struct intern *table, const void *data, size_t size);

/* The table's copy of a string; "" for NULL. */
const char *intern__text(struct intern *table, const char *text);

/* Frees the entries that are not marked `kept`, and clears the marks. Their numbers are used again.
 */
void intern__sweep(struct intern *table);

void intern__free(struct intern *table);
