// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/globals.h"

/* In an ordered dict `__name__` comes first; only Python 2 makes a long search likely. */
#define MAX_ENTRIES 65536

#define DUNDER_NAME 0x5f5f656d616e5f5fULL /* "__name__" */

/* A key is followed by its value, with or without a hash before it. */
struct scan {
	struct thread *thread;
	struct text *text;
	__u64 first_key, stride;
	int err;
};

static long scan_entry(__u32 index, struct scan *scan)
{
	struct thread *thread = scan->thread;
	__u64 entry[2];

	scan->err = peek(thread, entry, sizeof(entry), scan->first_key + index * scan->stride);
	if (!scan->err)
		scan->err = text__of(thread, entry[0], scan->text);
	if (scan->err)
		return scan->err == -EFAULT;

	scan->err = -ENOENT;
	if (scan->text->size != sizeof(__u64))
		return 0;
	if (peek(thread, entry, sizeof(__u64), scan->text->data))
		scan->err = -EFAULT;
	else if (entry[0] == DUNDER_NAME)
		scan->err = text__of(thread, entry[1], scan->text);
	return scan->err != -ENOENT;
}

static __always_inline __u64 indices_size(struct thread *thread, __u64 keys)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 slots;

	if (layout->dict_form == DICT_KEYS_LOG2)
		return 1ULL << (peek_as(__u8, thread, keys + layout->keys_size) & 63);
	slots = peek_word(thread, keys + layout->keys_size);
	return slots * (slots <= 0xff ? 1 : slots <= 0xffff ? 2 : 4);
}

__noinline int globals__module_name(struct thread *thread, __u64 frame, struct text *name)
{
	struct scan scan = { thread, name, .stride = 3 * sizeof(__u64), .err = -ENOENT };
	const struct py_layout *layout;
	__u64 dict, keys, entries;

	if (!thread || !name)
		return -EINVAL;
	layout = &thread->image.layout;
	if (peek(thread, &dict, sizeof(dict), frame + layout->frame_globals) ||
	    peek(thread, &keys, sizeof(keys), dict + layout->dict_keys))
		return -EFAULT;

	if (layout->dict_form == DICT_TABLE) {
		entries = peek_word(thread, dict + layout->dict_mask) + 1;
		scan.first_key = keys;
	} else {
		if (peek(thread, &entries, sizeof(entries), keys + layout->keys_count))
			return -EFAULT;
		scan.first_key = keys + layout->keys_indices + indices_size(thread, keys);
	}
	if (layout->keys_kind != ABSENT && peek_as(__u8, thread, keys + layout->keys_kind))
		scan.stride = 2 * sizeof(__u64);
	else
		scan.first_key += sizeof(__u64);

	repeat(entries < MAX_ENTRIES ? entries : MAX_ENTRIES, scan_entry, &scan, first_key);
	if (scan.err)
		*name = (struct text){};
	return scan.err == -EFAULT ? -EFAULT : 0;
}
