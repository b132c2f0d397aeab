// SPDX-License-Identifier: MIT
#include "proc/family.h"

#include <string.h>

#define PF_FORKNOEXEC 0x40

/* Fields of the stat file, counted from 1. */
#define STAT_STATE  3
#define STAT_PARENT 4
#define STAT_FLAGS  9

u32 family__parent(u32 pid, bool *forked)
{
	scoped(strbuf__free) struct strbuf stat = {};
	const char *at = proc__read(pid, "stat", &stat) ? NULL : strrchr(strbuf__str(&stat), ')');
	u32 parent = 0;

	*forked = false;
	for (int field = STAT_STATE; at && (at = strchr(at + 1, ' ')); field++) {
		if (field == STAT_PARENT)
			parent = strtoul(at, NULL, 10);
		if (field == STAT_FLAGS)
			*forked = strtoul(at, NULL, 10) & PF_FORKNOEXEC;
	}
	return parent;
}

static pid_list *children_of(struct family *family, u32 pid)
{
	return hashmap__object(&family->children, pid, sizeof(pid_list));
}

const pid_list *family__children(struct family *family, u32 pid)
{
	scoped(vec__release) pid_list all = {};
	bool forked;

	if (!family->is_read)
		proc__all(&all);
	family->is_read = true;
	vec__for_each(&all, each) {
		pid_list *siblings = children_of(family, family__parent(*each, &forked));

		vec__push(siblings, *each);
	}
	return children_of(family, pid);
}

void family__free(struct family *family)
{
	hashmap__for_each(&family->children, entry)
		vec__free((pid_list *)entry->pointer);
	hashmap__free_all(&family->children);
	*family = (struct family){};
}
