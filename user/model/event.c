// SPDX-License-Identifier: MIT
#include "model/event.h"

#include <string.h>

#include "base/alloc.h"

#define MAX_STRINGS 6
#define AT(member)  offsetof(struct event, member)

/* Where each kind keeps its strings. */
static const u8 string_offsets[NR_EVENT_KINDS][MAX_STRINGS] = {
	[EVENT_START] = { AT(start.host), AT(start.kernel), AT(start.command) },
	[EVENT_EXEC] = { AT(exec.argv.data) },
	[EVENT_PROCESS] = { AT(process.command), AT(process.executable), AT(process.cgroup),
			    AT(process.version), AT(process.method), AT(process.reason) },
	[EVENT_NAME] = { AT(name.name) },
	[EVENT_LOST] = { AT(loss.cause) },
	[EVENT_NOTE] = { AT(loss.cause) },
	[EVENT_GAP] = { AT(gap.cause) },
	[EVENT_SYSCALL] = { AT(syscall.name), AT(syscall.path) },
	[EVENT_IMPORT] = { AT(import.module) },
	[EVENT_EXCEPTION] = { AT(exception.type) },
	[EVENT_STALL] = { AT(stall.task) },
};

struct event *event__copy(const struct event *event)
{
	const u8 *offsets = string_offsets[event->kind];
	size_t sizes[MAX_STRINGS] = {}, total = sizeof(*event);
	struct event *copy;
	char *room;

	for (size_t i = 0; i < MAX_STRINGS && offsets[i]; i++) {
		const char *text = *(const char *const *)((const char *)event + offsets[i]);

		if (text)
			sizes[i] = event->kind == EVENT_EXEC ? event->exec.argv.size
							     : strlen(text) + 1;
		total += sizes[i];
	}
	copy = xreallocarray(NULL, 1, total);
	*copy = *event;
	room = (char *)(copy + 1);
	for (size_t i = 0; i < MAX_STRINGS; room += sizes[i++]) {
		const char **text = (const char **)((char *)copy + offsets[i]);

		if (sizes[i])
			*text = memcpy(room, *text, sizes[i]);
	}
	return copy;
}

const u64 *event__duration(const struct event *event)
{
	switch (event->kind) {
	case EVENT_SCHED_IN:
		return &event->sched.duration_ns;
	case EVENT_SYSCALL:
		return &event->syscall.duration_ns;
	case EVENT_GIL_WAIT:
		return &event->gil.duration_ns;
	case EVENT_GC:
		return &event->gc.duration_ns;
	case EVENT_IMPORT:
		return &event->import.duration_ns;
	case EVENT_STALL:
		return &event->stall.duration_ns;
	default:
		return NULL;
	}
}

const char *frame_kind__name(u32 kind)
{
	static const char *const names[] = { "python", "builtin", "native", "kernel" };

	return names[kind < ARRAY_SIZE(names) ? kind : FRAME_NATIVE];
}

const char *return_how__name(u32 how)
{
	static const char *const names[] = { "return", "yield", "exception", "unknown" };

	return names[how < ARRAY_SIZE(names) ? how : HOW_UNKNOWN];
}

const char *wait_reason__name(u32 reason)
{
	static const char *const names[NR_WAIT_REASONS] = {
		[WAIT_OTHER] = "other", [WAIT_PREEMPTED] = "preempted", [WAIT_SLEEP] = "sleep",
		[WAIT_DISK] = "disk",	[WAIT_SOCKET] = "socket",	[WAIT_LOCK] = "lock",
		[WAIT_GIL] = "gil",	[WAIT_FAULT] = "fault",		[WAIT_CHILD] = "child",
	};

	return names[reason < NR_WAIT_REASONS ? reason : WAIT_OTHER];
}

const char *name_owner__name(u32 owner)
{
	static const char *const names[] = { "process", "thread", "task" };

	return owner < ARRAY_SIZE(names) ? names[owner] : "other";
}

const char *word_list__next(const struct word_list *list, const char *word)
{
	size_t at = word ? word - list->data + strlen(word) + 1 : 0;

	if (at >= list->size || !memchr(list->data + at, '\0', list->size - at))
		return NULL;
	return list->data + at;
}
