// SPDX-License-Identifier: MIT
#include "proc/openers.h"

#include <fcntl.h>

#include "base/alloc.h"
#include "proc/blocked.h"
#include "proc/proc.h"

/* Files of different devices that collide get the next free key. */
opener_list *openers__of(struct openers *openers, struct file_id id)
{
	for (u64 key = id.inode;; key += UINT64_C(1) << 48) {
		opener_list *list = hashmap__object(&openers->by_file, key, sizeof(*list));

		if (!list->len || file_id__equal(list->items->id, id))
			return list;
	}
}

static bool read_process(struct openers *openers, u32 pid)
{
	u32 tid = proc__live_thread(pid);
	cleanup(free) char *path = xasprintf("/proc/%u/fd", tid);
	scoped(vec__release) pid_list descriptors = {};

	if (proc__list(path, &descriptors))
		return errno == ENOENT || errno == ESRCH;
	vec__for_each(&descriptors, descriptor) {
		struct opener opener = { pid, *descriptor, {} };
		opener_list *list;

		if (!descriptor__identify(tid, opener.descriptor, &opener.id))
			continue;
		list = openers__of(openers, opener.id);
		vec__push(list, opener);
	}
	return true;
}

bool openers__add_process(struct openers *openers, u32 pid)
{
	if (!hashmap__find(&openers->processes, pid))
		hashmap__slot(&openers->processes, pid)->value = read_process(openers, pid);
	return hashmap__value(&openers->processes, pid);
}

void openers__add_all(struct openers *openers)
{
	scoped(vec__release) pid_list pids = {};

	if (!openers->has_all)
		proc__all(&pids);
	openers->has_all = true;
	vec__for_each(&pids, pid)
		openers__add_process(openers, *pid);
}

int opener__mode(const struct opener *opener)
{
	scoped(strbuf__free) struct strbuf info = {};
	const char *line;

	descriptor__put_info(opener->pid, opener->descriptor, &info);
	line = strstr(strbuf__str(&info), "\nflags:");
	return line ? (int)strtoul(strchr(line, ':') + 1, NULL, 8) & O_ACCMODE : O_RDWR;
}

void openers__free(struct openers *openers)
{
	hashmap__for_each(&openers->by_file, entry)
		vec__free((opener_list *)entry->pointer);
	hashmap__free_all(&openers->by_file);
	hashmap__drop(&openers->processes);
	*openers = (struct openers){};
}
