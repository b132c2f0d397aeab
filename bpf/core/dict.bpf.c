// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/dict.h"

static __always_inline __u64 indices_size(struct thread *thread, __u64 keys)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 slots;

	if (layout->dict_form == DICT_KEYS_LOG2)
		return 1ULL << (peek_as(__u8, thread, keys + layout->keys_size) & 63);
	slots = peek_word(thread, keys + layout->keys_size);
	return slots * (slots <= 0xff ? 1 : slots <= 0xffff ? 2 : 4);
}

static __always_inline int describe(struct thread *thread, __u64 dict, __u64 keys,
				    struct dict_entries *entries)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 count;

	if (layout->dict_form == DICT_TABLE) {
		count = peek_word(thread, dict + layout->dict_mask) + 1;
		entries->first_key = keys;
	} else {
		if (peek(thread, &count, sizeof(count), keys + layout->keys_count))
			return -EFAULT;
		entries->first_key = keys + layout->keys_indices + indices_size(thread, keys);
	}
	entries->count = MIN(count, MAX_DICT_ENTRIES);
	entries->stride = 2 * sizeof(__u64);
	if (layout->keys_kind == ABSENT || !peek_as(__u8, thread, keys + layout->keys_kind)) {
		entries->stride += sizeof(__u64);
		entries->first_key += sizeof(__u64);
	}
	return 0;
}

__noinline int dict__entries(struct thread *thread, __u64 dict, struct dict_entries *entries)
{
	__u64 keys;

	if (!thread || !entries)
		return -EINVAL;
	return peek(thread, &keys, sizeof(keys), dict + thread->image.layout.dict_keys)
		       ?: describe(thread, dict, keys, entries);
}

__noinline int dict__entries_of_keys(struct thread *thread, __u64 keys,
				     struct dict_entries *entries)
{
	return thread && entries ? describe(thread, 0, keys, entries) : -EINVAL;
}
