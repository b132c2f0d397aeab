// SPDX-License-Identifier: MIT
#include "model/filter/process_filter.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/hashmap.h"
#include "base/strbuf.h"

#define MAX_SUGGESTED 5

struct process_filter {
	struct sink sink;
	const u32 *pids;
	size_t count;
	struct hashmap wanted; /* pid -> whether it has had an event */
	VEC(u32) others;
};

static int push(struct sink *sink, const struct event *event)
{
	struct process_filter *filter = container_of(sink, struct process_filter, sink);
	struct hashmap_entry *wanted = hashmap__find(&filter->wanted, event->pid);

	if (wanted)
		wanted->value = true;
	if (wanted || !event->pid)
		return sink__push(sink->next, event);
	if (event->kind == EVENT_PROCESS && !event->process.reason &&
	    filter->others.len < MAX_SUGGESTED &&
	    (!filter->others.len || *vec__last(&filter->others) != event->pid))
		vec__push(&filter->others, event->pid);
	return 0;
}

static void release(struct sink *sink)
{
	struct process_filter *filter = container_of(sink, struct process_filter, sink);

	hashmap__drop(&filter->wanted);
	vec__free(&filter->others);
	free(filter);
}

struct sink *process_filter__new(const u32 *pids, size_t count, struct sink *next)
{
	struct process_filter *filter = xnew(struct process_filter);

	filter->sink = (struct sink){ push, .free = release, .next = next };
	filter->pids = pids;
	filter->count = count;
	for (size_t i = 0; i < count; i++)
		hashmap__slot(&filter->wanted, pids[i]);
	return &filter->sink;
}

void process_filter__report_unmatched(const struct sink *sink)
{
	const struct process_filter *filter = container_of(sink, struct process_filter, sink);
	scoped(strbuf__free) struct strbuf others = {};

	vec__for_each(&filter->others, pid)
		strbuf__printf(&others, "%s%u", others.len ? ", " : ", which has ", *pid);
	for (size_t i = 0; i < filter->count; i++)
		if (!hashmap__find(&filter->wanted, filter->pids[i])->value)
			notify("--pid %u matched no process of the recording%s", filter->pids[i],
			       strbuf__str(&others));
}
