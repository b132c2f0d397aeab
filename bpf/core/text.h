/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Strings in the target's memory: finding their characters, and sending them to user space. */
#pragma once

#include "core/peek.h"

struct text {
	__u64 data;
	__u32 size; /* in bytes, at most MAX_TEXT */
	__u8 width; /* of a character; 0 for a bytes object */
	bool cut;
};

/* From `str_length` on. */
struct str_head {
	__u64 length, hash;
	__u32 state;
};

static __always_inline int text__find_characters(struct thread *thread, __u64 object,
						 struct text *text, __u64 *size)
{
	const struct py_layout *layout = &thread->image.layout;
	struct str_head head;
	__u32 state;

	if (peek(thread, &head, sizeof(head), object + layout->str_length))
		return -EFAULT;
	state = head.state >> layout->str_kind_shift;
	text->width = state & STR_KIND;
	*size = head.length * text->width;
	text->data = object + layout->str_compact_data;
	if (!(state & STR_COMPACT))
		return peek(thread, &text->data, sizeof(text->data), text->data);
	if (state & STR_ASCII)
		text->data = object + layout->str_ascii_data;
	return 0;
}

/* As text__of_known(), for where there is no room for one more call. */
static __always_inline int text__find(struct thread *thread, __u64 object, bool is_bytes,
				      struct text *text)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 size = 0;
	int err;

	if (is_bytes) {
		*text = (struct text){ .data = object + layout->bytes_data };
		err = peek(thread, &size, sizeof(size), object + layout->bytes_size);
	} else {
		err = text__find_characters(thread, object, text, &size);
	}
	text->cut = size > MAX_TEXT;
	text->size = text->cut ? MAX_TEXT : size;
	return err;
}

/* Takes a str or a bytes object; any other fails with -EINVAL. */
int text__of(struct thread *thread, __u64 object, struct text *text);

/* The same in fewer reads, where the type is known. */
int text__of_known(struct thread *thread, __u64 object, bool is_bytes, struct text *text);

/* Mixes the first `limit` bytes, and the length, into *hash. */
int text__hash(struct thread *thread, const struct text *text, __u32 limit, __u64 *hash);

/* Sends it in pieces. On -EFAULT, text->data is the address that could not be read. */
int text__send(const struct who *who, struct text *text, __u32 function, enum text_part part);
