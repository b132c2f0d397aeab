// SPDX-License-Identifier: MIT
#include "sources/memory/stores.h"

#include "base/alloc.h"
#include "base/clock.h"

/* Far smaller containers than the biggest would only take up its time. */
#define MAX_WANTED  4
#define MINOR_SHARE 16

/* A container's turn ends after so many writes, or so long. It is known by as many stores. */
#define TURN_WRITES 64
#define TURN_NS	    NS_PER_SEC

static struct store *find(const struct stores *stores, const char *holder)
{
	vec__for_each(&stores->all, store)
		if (!strcmp(store->holder, holder))
			return store;
	return NULL;
}

static int compare_groups(const void *left, const void *right)
{
	return COMPARE(((const struct census_group *)right)->bytes,
		       ((const struct census_group *)left)->bytes);
}

void stores__choose(struct stores *stores, struct novelties *novelties)
{
	u64 biggest = 0, wanted = 0;

	vec__for_each(&stores->all, store)
		store->length_at = 0;
	vec__sort(&novelties->groups, compare_groups);
	vec__for_each(&novelties->groups, group) {
		struct store *store = find(stores, group->holder);

		if (!group->length_at || (store && store->length_at))
			continue;
		biggest = biggest ?: group->bytes;
		if (wanted++ == MAX_WANTED || group->bytes < biggest / MINOR_SHARE)
			break;
		if (store)
			store->length_at = group->length_at;
		else
			vec__push(&stores->all, (struct store){ xstrdup(group->holder),
								.length_at = group->length_at });
	}
}

void stores__note_write(struct stores *stores, const struct spot_record *record, stack_ref stack)
{
	if (record->address != stores->address)
		return;
	if (stores->writes++ && record->value > stores->length)
		votes__add(&stores->all.items[stores->current].votes, stack, 1);
	stores->length = record->value;
}

int stores__tend(struct stores *stores, struct watching *watching, u64 now)
{
	if (stores->writes > TURN_WRITES)
		watching__remove(watching, &stores->set);
	if (now < stores->since_ns + (stores->set ? TURN_NS : TURN_NS / MAX_WANTED))
		return 0;
	for (size_t i = 1; i <= stores->all.len; i++) {
		size_t next = (stores->current + i) % stores->all.len;
		const struct store *store = &stores->all.items[next];

		if (!store->length_at || store->votes.total >= TURN_WRITES)
			continue;
		if (store->length_at != stores->address || !stores->set)
			stores->writes = 0;
		stores->current = next;
		stores->address = store->length_at;
		stores->since_ns = now;
		return watching__set(watching, &stores->set, stores->address);
	}
	watching__remove(watching, &stores->set);
	return 0;
}

const struct votes *stores__of(const struct stores *stores, const char *holder)
{
	const struct store *store = find(stores, holder);

	return store && store->votes.total ? &store->votes : NULL;
}

void stores__free(struct stores *stores)
{
	vec__for_each(&stores->all, store) {
		free(store->holder);
		votes__free(&store->votes);
	}
	vec__free(&stores->all);
}
