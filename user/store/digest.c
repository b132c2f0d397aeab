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
	bool is_known; /* else no depth is the expected one */
	u32 next_depth;
	u32 top; /* its index in `kept` plus one, or 0 if it has to stay */
};

struct digester {
	VEC(struct kept_event) kept;
	struct hashmap call_stacks; /* to a struct call_stack_top */
	struct hashmap switches;    /* from a tid to an index in `kept` plus one */
	bool seen[NR_EVENT_KINDS];
};

/* A call or a return at an unexpected depth ends other calls too, and so has to stay. */
static void take_call(struct digester *digester, const struct event *event)
{
	struct call_stack_top *stack =
		hashmap__object(&digester->call_stacks, event->call.stack_id, sizeof(*stack));
	u32 depth = event->call.depth;

	if (event->kind == EVENT_CALL) {
		vec__push(&digester->kept, (struct kept_event){ *event, stack->top });
		stack->top = stack->is_known && depth == stack->next_depth ? digester->kept.len : 0;
	} else if (stack->top && depth + 1 == stack->next_depth) {
		struct kept_event *call = &digester->kept.items[stack->top - 1];

		call->event.kind = LEFT_OUT;
		digester->kept.len -= stack->top == digester->kept.len;
		stack->top = call->outer;
	} else {
		vec__push(&digester->kept, (struct kept_event){ *event, 0 });
		stack->top = 0;
	}
	stack->next_depth = depth + (event->kind == EVENT_CALL);
	stack->is_known = true;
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
		hashmap__free_all(&digester->call_stacks);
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
	hashmap__free_all(&digester.call_stacks);
	hashmap__drop(&digester.switches);
	if (result || encoder.events > events->header.events / MIN_SAVING)
		return false;
	encoder__seal(&encoder, CHUNK_DIGEST, digest);
	return true;
}
