// SPDX-License-Identifier: MIT
#include "store/renumber.h"

struct renumbering renumbering__of(const struct catalog *catalog)
{
	struct renumbering numbers = { .catalog = catalog, .generation = catalog->generation };

	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		numbers.needs_copy[kind] = event_type__has_refs_in_lists(&event_types[kind]);
	return numbers;
}

void renumbering__free(struct renumbering *numbers)
{
	strbuf__free(&numbers->names);
	vec__free(&numbers->functions);
	vec__free(&numbers->stacks);
}

static u32 function_number(struct renumbering *numbers, function_ref ref)
{
	u32 *number = vec__slot(&numbers->functions, ref);

	if (ref && !*number) {
		encode__function(&numbers->names, catalog__function(numbers->catalog, ref));
		*number = ++numbers->function_count;
	}
	return *number;
}

static u32 add_stack(struct renumbering *numbers, struct stack stack)
{
	scoped(vec__release) VEC(struct frame) frames = {};

	for (const struct frame *frame = stack.frames; frames.len < stack.len; frame++)
		vec__push(&frames,
			  (struct frame){ function_number(numbers, frame->function), frame->line });
	encode__stack(&numbers->names, (struct stack){ frames.items, frames.len });
	return ++numbers->stack_count;
}

static u32 stack_number(struct renumbering *numbers, stack_ref ref)
{
	u32 *number = vec__slot(&numbers->stacks, ref);

	if (ref && !*number)
		*number = add_stack(numbers, catalog__stack(numbers->catalog, ref));
	return *number;
}

static void renumber(void *numbers, enum field_type type, u32 *ref)
{
	*ref = type == FIELD_STACK ? stack_number(numbers, *ref) : function_number(numbers, *ref);
}

void renumbering__encode(struct renumbering *numbers, struct encoder *encoder,
			 const struct event *event)
{
	struct event plain = *event;
	struct event *copy = numbers->needs_copy[event->kind] ? event__copy(event) : &plain;

	/* The catalog's numbers may stand for something else now. */
	if (numbers->generation != numbers->catalog->generation) {
		numbers->generation = numbers->catalog->generation;
		vec__free(&numbers->functions);
		vec__free(&numbers->stacks);
	}
	event__visit_refs(copy, renumber, numbers);
	encoder__put(encoder, copy);
	if (copy != &plain)
		free(copy);
}
