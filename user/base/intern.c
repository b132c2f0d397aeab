// SPDX-License-Identifier: MIT
#include "base/intern.h"

#include "base/alloc.h"

/* FNV-1a. */
static u64 hash_of(const u8 *data, size_t size)
{
	u64 hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ data[i]) * 0x100000001b3;
	return hash;
}

/* Bytes whose hash is taken by other bytes get the next free key. That is left in `key`. */
static const struct hashmap_entry *find(const struct intern *table, const void *data, size_t size,
					u64 *key)
{
	const struct hashmap_entry *entry;

	for (*key = hash_of(data, size); (entry = hashmap__find(&table->by_hash, *key)); ++*key) {
		const struct interned *known = &table->all.items[entry->value];

		if (known->size == size && !memcmp(known->data, data, size))
			break;
	}
	return entry;
}

bool intern__has(const struct intern *table, const void *data, size_t size)
{
	u64 key;

	return find(table, data, size, &key);
}

u32 intern__add(struct intern *table, const void *data, size_t size)
{
	u64 key;
	const struct hashmap_entry *entry = find(table, data, size, &key);
	u32 index;

	if (entry)
		return entry->value;
	index = table->vacant.len ? table->vacant.items[--table->vacant.len] : table->all.len;
	hashmap__slot(&table->by_hash, key)->value = index;
	*vec__slot(&table->all, index) =
		(struct interned){ memcpy(xcalloc(1, size + 1), data, size), .size = size };
	table->size += size + sizeof(struct interned) + 2 * sizeof(*entry);
	return index;
}

const char *intern__text(struct intern *table, const char *text)
{
	u32 index = intern__add(table, text ?: "", text ? strlen(text) : 0);

	return table->all.items[index].data;
}

void intern__sweep(struct intern *table)
{
	hashmap__drop(&table->by_hash);
	table->vacant.len = table->size = 0;
	vec__for_each(&table->all, item) {
		u64 key;

		if (item->kept) {
			find(table, item->data, item->size, &key);
			hashmap__slot(&table->by_hash, key)->value = item - table->all.items;
		} else {
			free(take(item->data));
			vec__push(&table->vacant, item - table->all.items);
		}
		item->kept = false;
	}
}

void intern__free(struct intern *table)
{
	vec__for_each(&table->all, item)
		free(item->data);
	vec__free(&table->all);
	vec__free(&table->vacant);
	hashmap__drop(&table->by_hash);
	table->size = 0;
}
