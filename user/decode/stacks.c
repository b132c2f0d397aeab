// SPDX-License-Identifier: MIT
#include "decode/stacks.h"

#include "decode/functions.h"
#include "decode/native_stacks.h"

/* The frames come innermost first. */
void stacks__decode(struct stream *stream, const struct record *record)
{
	const struct frames_record *piece = (const void *)record;
	struct known_image *image = images__find(stream, record->who.image);
	frame_vec *stack = hashmap__object(
		&stream->stacks, hashmap__pair(record->who.tid, record->stack), sizeof(*stack));

	if (record->detail & FRAMES_FIRST)
		stack->len = 0;
	for (size_t i = 0; i < piece->count; i++)
		vec__push(stack, functions__frame(image, piece->frames[i]));
	if (record->detail & FRAMES_CUT)
		vec__push(stack, (struct frame){ catalog__cut_mark(stream->catalog), 0 });
}

stack_ref stacks__take(struct stream *stream, const struct record *record)
{
	frame_vec *stack =
		hashmap__get(&stream->stacks, hashmap__pair(record->who.tid, record->stack));
	size_t len = stack ? stack->len : 0;

	if (!stack)
		return 0;
	frames__reverse(stack->items, len);
	stack->len = 0;
	return native_stacks__merge(stream, record, (struct stack){ stack->items, len });
}

void stacks__keep(struct stream *stream)
{
	hashmap__for_each(&stream->stacks, entry) {
		const frame_vec *stack = entry->pointer;

		catalog__keep_frames(stream->catalog, (struct stack){ stack->items, stack->len });
	}
}

static void free_frames(frame_vec *stack)
{
	if (stack)
		vec__free(stack);
	free(stack);
}

void stacks__forget_thread(struct stream *stream, u32 tid)
{
	for (u32 level = STACK_IN_TASK; level < NR_STACK_LEVELS; level++)
		free_frames(hashmap__remove(&stream->stacks, hashmap__pair(tid, level)));
}

void stacks__free(struct stream *stream)
{
	hashmap__free_with(&stream->stacks, free_frames);
}
