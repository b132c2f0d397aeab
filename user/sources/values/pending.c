// SPDX-License-Identifier: MIT
#include "sources/values/pending.h"

#include "identity.h"

/* Nothing tells of a call that -t drops, or of a generator that is freed. */
#define MAX_KEPT (1 << 18)

static u64 place_of(u32 call_stack, u32 depth, bool at_return)
{
	return hashmap__pair(call_stack, depth << 1 | at_return);
}

/* Drops those that are older than the mean. */
static void thin_out(struct hashmap *all)
{
	scoped(vec__release) VEC(u64) old = {};
	unsigned __int128 sum = 0;

	hashmap__for_each(all, entry)
		sum += ((struct kept_values *)entry->pointer)->record.head.ts;
	hashmap__for_each(all, entry)
		if (((struct kept_values *)entry->pointer)->record.head.ts <=
		    sum / MAX(all->len, 1))
			vec__push(&old, entry->key);
	vec__for_each(&old, key)
		free(hashmap__remove(all, *key));
}

static struct kept_values *keep(struct hashmap *all, u64 key, const struct values_record *record,
				size_t size, u32 call_id)
{
	struct hashmap_entry *entry;

	if (all->len >= MAX_KEPT)
		thin_out(all);
	entry = hashmap__slot(all, key);
	free(entry->pointer);
	entry->pointer = kept_values__new(record, size);
	((struct kept_values *)entry->pointer)->call_id = call_id;
	return entry->pointer;
}

void pending_values__add(struct pending_values *pending, const struct values_record *record,
			 size_t size)
{
	enum values_moment moment = record->head.detail;
	u64 place = place_of(record->call_stack, record->depth, moment == VALUES_AT_RETURN);
	u64 frame = identity__mix(record->frame, (u64)record->head.who.image << 48);
	const struct kept_values *first;
	u32 call_id = 0;

	if (moment == VALUES_AT_RESUME) {
		first = hashmap__get(&pending->generators, frame);
		if (first && first->record.head.ts == record->began_ns)
			keep(&pending->by_place, place, &first->record, first->size, first->call_id)
				->record.head = record->head;
		return;
	}
	if (record->frame && moment == VALUES_AT_ENTRY) {
		call_id = ++pending->last_call_id;
		keep(&pending->generators, frame, record, size, call_id);
	}
	keep(&pending->by_place, place, record, size, call_id);
}

void pending_values__give(struct pending_values *pending, const struct source_state *self,
			  function_ref function, struct event *event)
{
	struct call_event *call = &event->call;
	bool at_return = event->kind == EVENT_RETURN;
	cleanup(free) struct kept_values *kept = hashmap__remove(
		&pending->by_place, place_of(call->stack_id, call->depth, at_return));

	if (kept && kept->record.head.ts != (at_return ? event->ts : call__start_ns(event)))
		free(take(kept));
	call->call_id = kept ? kept->call_id : 0;
	if (!picker__wants(&pending->picker, self, function))
		return;
	if (kept || (at_return ? call->how == HOW_RETURN : !call->flags))
		call->values = picker__pick(&pending->picker, self, function, kept, at_return);
	call->flags |= at_return ? 0 : CALL_HAS_VALUES;
}

void pending_values__free(void *state)
{
	struct pending_values *pending = state;

	hashmap__free_all(&pending->by_place);
	hashmap__free_all(&pending->generators);
	picker__free(&pending->picker);
}
