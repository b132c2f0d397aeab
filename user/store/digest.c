// SPDX-License-Identifier: MIT
#include "store/digest.h"

#include "store/decode.h"
#include "store/encode.h"

#define MIN_EVENTS 1024
#define MIN_SAVING 8 /* times fewer events */

/* Marks an event that was kept at first. */
#define LEFT_OUT NR_EVENT_KINDS

struct kept_event {
	struct event event;
	u32 outer; /* for a call that may yet be left out: the same as its call stack's `top` was */
};

/* The innermost open call of a call stack, as far as this chunk tells. */
struct call_stack_top {
	u32 next_depth;
	u32 top; /* its index in `kept` plus one, or 0 if it has to stay */
};

struct digester {
	VEC(struct kept_event) kept;
	struct hashmap call_stacks; /* to a struct call_stack_top, in the entry's value */
	struct hashmap switches;    /* from a tid to an index in `kept` plus one */
	bool seen[NR_EVENT_KINDS];
};

static void save_top(struct hashmap_entry *entry, struct call_stack_top top)
{
	entry->value = hashmap__pair(top.next_depth + 1, top.top);
}

/* A call stack that is new to the map gets a depth that no call has. */
static struct call_stack_top load_top(const struct hashmap_entry *entry)
{
	return (struct call_stack_top){ (u32)(entry->value >> 32) - 1, (u32)entry->value };
}

/* A call or a return at an unexpected depth ends other calls too, and so has to stay. */
static void take_call(struct digester *digester, const struct event *event)
{
	struct hashmap_entry *entry = hashmap__slot(&digester->call_stacks, event->call.stack_id);
	struct call_stack_top was = load_top(entry);
	u32 depth = event->call.depth;

	if (event->kind == EVENT_CALL) {
		vec__push(&digester->kept, (struct kept_event){ *event, was.top });
		save_top(entry, (struct call_stack_top){ depth + 1, depth == was.next_depth
									    ? digester->kept.len
									    : 0 });
	} else if (was.top && depth + 1 == was.next_depth) {
		struct kept_event *call = &digester->kept.items[was.top - 1];

		save_top(entry, (struct call_stack_top){ depth, call->outer });
		call->event.kind = LEFT_OUT;
		digester->kept.len -= was.top == digester->kept.len;
	} else {
		vec__push(&digester->kept, (struct kept_event){ *event, 0 });
		save_top(entry, (struct call_stack_top){ depth, 0 });
	}
}

/* A thread's last switch tells whether it is waiting when the chunk ends. */
static void take_switch(struct digester *digester, const struct event *event)
{
	struct hashmap_entry *latest = hashmap__slot(&digester->switches, event->tid);

	if (latest->value)
		digester->kept.items[latest->value - 1].event.kind = LEFT_OUT;
	vec__push(&digester->kept, (struct kept_event){ *event, 0 });
	latest->value = digester->kept.len;
}

static void take_event(struct digester *digester, const struct event *event)
{
	if (event->kind == EVENT_CALL || event->kind == EVENT_RETURN)
		return take_call(digester, event);
	if (event->kind == EVENT_SCHED_OUT || event->kind == EVENT_SCHED_IN)
		return take_switch(digester, event);
	/*
	 * One stays, or a reader would think that nothing of the kind was captured. Those that
	 * describe the capture all stay, since a reader counts what is left out as the targets'
	 * events.
	 */
	if (event__is(event, TRAIT_FILTERED) && !event__is(event, TRAIT_META) &&
	    digester->seen[event->kind])
		return;
	digester->seen[event->kind] = true;
	if (event__is(event, TRAIT_CUTS_CALLS))
		hashmap__drop(&digester->call_stacks);
	vec__push(&digester->kept, (struct kept_event){ *event, 0 });
}

bool digest__make(const struct chunk *events, struct chunk *digest)
{
	scoped(encoder__free) struct encoder encoder = {};
	scoped(decoder__free) struct decoder decoder = decoder__of(events, NULL);
	struct digester digester = {};
	struct event event;
	int result;

	if (events->header.events < MIN_EVENTS)
		return false;
	while ((result = decoder__next(&decoder, &event)) > 0)
		take_event(&digester, &event);

	vec__for_each(&digester.kept, kept)
		if (kept->event.kind != LEFT_OUT)
			encoder__put(&encoder, &kept->event);
	vec__free(&digester.kept);
	hashmap__drop(&digester.call_stacks);
	hashmap__drop(&digester.switches);
	if (result || encoder.events > events->header.events / MIN_SAVING)
		return false;
	encoder__seal(&encoder, CHUNK_DIGEST, digest);
	return true;
}
