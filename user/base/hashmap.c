// SPDX-License-Identifier: MIT
#include "base/hashmap.h"

#include "base/alloc.h"

static struct hashmap_entry *first_free(const struct hashmap *map, u64 key)
{
	size_t i = hashmap__home(map, key);

	while (map->entries[i].used)
		i = (i + 1) & (map->cap - 1);
	return &map->entries[i];
}

static void grow(struct hashmap *map)
{
	struct hashmap old = *map;

	map->cap = old.cap ? old.cap * 2 : 16;
	map->entries = xcalloc(map->cap, sizeof(*map->entries));
	hashmap__for_each(&old, entry)
		*first_free(map, entry->key) = *entry;
	free(old.entries);
}

struct hashmap_entry *hashmap__slot(struct hashmap *map, u64 key)
{
	struct hashmap_entry *entry = hashmap__find(map, key);

	if (entry)
		return entry;
	if (map->len * 3 >= map->cap * 2)
		grow(map);
	entry = first_free(map, key);
	*entry = (struct hashmap_entry){ .key = key, .used = true };
	map->len++;
	return entry;
}

void *hashmap__object(struct hashmap *map, u64 key, size_t size)
{
	struct hashmap_entry *entry = hashmap__slot(map, key);

	return entry->pointer = entry->pointer ?: xcalloc(1, size);
}

void *hashmap__remove(struct hashmap *map, u64 key)
{
	struct hashmap_entry *entry = hashmap__find(map, key);
	size_t mask = map->cap - 1, hole;
	void *removed;

	if (!entry)
		return NULL;
	removed = entry->pointer;
	hole = entry - map->entries;

	/* Close the hole with any later entry that a search would reach through it. */
	for (size_t i = (hole + 1) & mask; map->entries[i].used; i = (i + 1) & mask) {
		size_t home = hashmap__home(map, map->entries[i].key);

		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].used = false;
	map->len--;
	return removed;
}

void hashmap__drop(struct hashmap *map)
{
	free(map->entries);
	*map = (struct hashmap){};
}

void hashmap__free_all(struct hashmap *map)
{
	hashmap__free_with(map, free);
}
