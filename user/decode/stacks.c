// SPDX-License-Identifier: MIT
#include "decode/stacks.h"

#include "decode/functions.h"
#include "decode/native_stacks.h"

/* Innermost first. */
struct arriving {
	VEC(struct frame) frames;
};

void stacks__decode(struct stream *stream, const struct record *record)
{
	const struct frames_record *piece = (const void *)record;
	struct known_image *image = images__find(stream, record->who.image);
	struct arriving *stack = hashmap__object(
		&stream->stacks, hashmap__pair(record->who.tid, record->stack), sizeof(*stack));

	if (record->detail & FRAMES_FIRST)
		stack->frames.len = 0;
	for (size_t i = 0; i < piece->count; i++)
		vec__push(&stack->frames, functions__frame(image, piece->frames[i]));
	if (record->detail & FRAMES_CUT)
		vec__push(&stack->frames, (struct frame){ catalog__cut_mark(stream->catalog), 0 });
}

stack_ref stacks__take(struct stream *stream, const struct record *record)
{
	struct arriving *stack =
		hashmap__get(&stream->stacks, hashmap__pair(record->who.tid, record->stack));
	size_t len = stack ? stack->frames.len : 0;

	if (!stack)
		return 0;
	for (size_t i = 0; i < len / 2; i++) {
		struct frame inner = stack->frames.items[i];

		stack->frames.items[i] = stack->frames.items[len - 1 - i];
		stack->frames.items[len - 1 - i] = inner;
	}
	stack->frames.len = 0;
	return native_stacks__merge(stream, record, (struct stack){ stack->frames.items, len });
}

void stacks__keep(struct stream *stream)
{
	hashmap__for_each(&stream->stacks, entry) {
		const struct arriving *stack = entry->pointer;

		catalog__keep_frames(stream->catalog,
				     (struct stack){ stack->frames.items, stack->frames.len });
	}
}

static void arriving__free(struct arriving *stack)
{
	if (stack)
		vec__free(&stack->frames);
	free(stack);
}

void stacks__forget_thread(struct stream *stream, u32 tid)
{
	for (u32 level = STACK_IN_TASK; level < NR_STACK_LEVELS; level++)
		arriving__free(hashmap__remove(&stream->stacks, hashmap__pair(tid, level)));
}

void stacks__free(struct stream *stream)
{
	hashmap__free_with(&stream->stacks, arriving__free);
}
