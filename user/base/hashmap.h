/* SPDX-License-Identifier: MIT */
/* A hash table from 64-bit keys to a number or a pointer. Zeroed, it is empty. */
#pragma once

#include "base/base.h"

struct hashmap_entry {
	u64 key;
	union {
		u64 value;
		void *pointer;
	};
	bool used;
};

struct hashmap {
	struct hashmap_entry *entries;
	size_t len, cap;
};

/* One key from two 32-bit halves. */
static inline u64 hashmap__pair(u32 high, u32 low)
{
	return (u64)high << 32 | low;
}

static inline size_t hashmap__home(const struct hashmap *map, u64 key)
{
	return ((key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 32) & (map->cap - 1);
}

/* Entries move whenever one is added or removed. */
static inline struct hashmap_entry *hashmap__find(const struct hashmap *map, u64 key)
{
	if (!map->len)
		return NULL;
	for (size_t i = hashmap__home(map, key); map->entries[i].used; i = (i + 1) & (map->cap - 1))
		if (map->entries[i].key == key)
			return &map->entries[i];
	return NULL;
}

/* The pointer stored under the key, or NULL. */
static inline void *hashmap__get(const struct hashmap *map, u64 key)
{
	struct hashmap_entry *entry = hashmap__find(map, key);

	return entry ? entry->pointer : NULL;
}

/* The number stored under the key, or 0. */
static inline u64 hashmap__value(const struct hashmap *map, u64 key)
{
	struct hashmap_entry *entry = hashmap__find(map, key);

	return entry ? entry->value : 0;
}

/* The key's entry, added with a zero value if it was missing. */
struct hashmap_entry *hashmap__slot(struct hashmap *map, u64 key);

/* The pointer stored under the key; if there is none, a new one to so many zeroed bytes. */
void *hashmap__object(struct hashmap *map, u64 key, size_t size);

/* Returns the pointer that was stored, or NULL. */
void *hashmap__remove(struct hashmap *map, u64 key);

/* Not hashmap__free(), which libbpf.a defines. */
void hashmap__drop(struct hashmap *map);

/* Also calls free() on each pointer. */
void hashmap__free_all(struct hashmap *map);

/* The same with another function. */
#define hashmap__free_with(map, release)          \
	do {                                      \
		hashmap__for_each(map, entry_)    \
			release(entry_->pointer); \
		hashmap__drop(map);               \
	} while (0)

/* Declares `entry`. The body must not add or remove. */
#define hashmap__for_each(map, entry)                               \
	for (struct hashmap_entry *entry = (map)->entries;          \
	     entry && entry < (map)->entries + (map)->cap; entry++) \
		if (entry->used)
