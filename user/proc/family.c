// SPDX-License-Identifier: MIT
#include "proc/family.h"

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
		siblings = hashmap__object(&family->children, status.parent_pid, sizeof(pid_list));
		vec__push(siblings, *each);
	}
	return hashmap__object(&family->children, pid, sizeof(pid_list));
}

void family__free(struct family *family)
{
	hashmap__for_each(&family->children, entry)
		vec__free((pid_list *)entry->pointer);
	hashmap__free_all(&family->children);
	*family = (struct family){};
}
