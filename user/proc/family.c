// SPDX-License-Identifier: MIT
#include "proc/family.h"

static pid_list *children_of(struct family *family, u32 pid)
{
	return hashmap__object(&family->children, pid, sizeof(pid_list));
}

const pid_list *family__children(struct family *family, u32 pid)
{
	scoped(vec__release) pid_list all = {};
	struct proc_status status;

	if (!family->is_read)
		proc__all(&all);
	family->is_read = true;
	vec__for_each(&all, each) {
		pid_list *siblings;

		proc__stat(*each, 0, &status);
		siblings = children_of(family, status.parent_pid);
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
