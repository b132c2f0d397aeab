// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/globals.h"

#include "core/dict.h"

#define DUNDER_NAME 0x5f5f656d616e5f5fULL /* "__name__" */

struct scan {
	struct thread *thread;
	struct text *text;
	struct dict_entries entries;
	int err;
};

static long scan_entry(__u32 index, struct scan *scan)
{
	struct thread *thread = scan->thread;
	__u64 entry[2];

	scan->err = peek(thread, entry, sizeof(entry),
			 scan->entries.first_key + (__u64)index * scan->entries.stride);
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

/* In an ordered dict `__name__` comes first; only Python 2 makes a long search likely. */
__noinline int globals__module_name(struct thread *thread, __u64 dict, struct text *name)
{
	struct scan scan = { thread, name, .err = -ENOENT };

	if (!thread || !name)
		return -EINVAL;
	if (dict__entries(thread, dict, &scan.entries))
		return -EFAULT;
	repeat(scan.entries.count, scan_entry, &scan, entries);
	if (scan.err)
		*name = (struct text){};
	return scan.err == -EFAULT ? -EFAULT : 0;
}
