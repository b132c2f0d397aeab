// SPDX-License-Identifier: MIT
#include "model/checkpoint.h"

#include "base/alloc.h"
#include "model/call_stacks.h"

struct standing_process {
	TAILQ_ENTRY(standing_process) link;
	struct event *description, *name; /* the latest of each; the second may be NULL */
};

struct standing_thread {
	struct open_thread thread;
	struct event *name;
	struct sched_event sched_out;
	stack_ref waits_at;
	bool is_out;
};

struct checkpoint {
	struct event *start;
	TAILQ_HEAD(, standing_process) processes; /* a parent comes before its children */
	struct hashmap by_pid;
	struct call_stacks call_stacks;
};

struct checkpoint *checkpoint__new(void)
{
	struct checkpoint *checkpoint = xnew(struct checkpoint);

	TAILQ_INIT(&checkpoint->processes);
	call_stacks__init(&checkpoint->call_stacks, 0, sizeof(struct standing_thread));
	return checkpoint;
}

static void replace(struct event **kept, const struct event *event)
{
	free(*kept);
	*kept = event__copy(event);
}

static struct standing_thread *thread_of(struct checkpoint *checkpoint, const struct event *event)
{
	return (struct standing_thread *)call_stacks__thread(&checkpoint->call_stacks, event);
}

static void describe_process(struct checkpoint *checkpoint, const struct event *event)
{
	struct standing_process *process =
		hashmap__object(&checkpoint->by_pid, event->pid, sizeof(*process));

	if (!process->description)
		TAILQ_INSERT_TAIL(&checkpoint->processes, process, link);
	replace(&process->description, event);
}

static void forget_process(struct checkpoint *checkpoint, u32 pid)
{
	struct standing_process *process = hashmap__remove(&checkpoint->by_pid, pid);

	if (!process)
		return;
	TAILQ_REMOVE(&checkpoint->processes, process, link);
	free(process->description);
	free(process->name);
	free(process);
}

static void take_name(struct checkpoint *checkpoint, const struct event *event)
{
	struct standing_process *process = hashmap__get(&checkpoint->by_pid, event->pid);

	if (process && event->name.owner == NAME_PROCESS)
		replace(&process->name, event);
	else if (process && event->name.owner == NAME_THREAD)
		replace(&thread_of(checkpoint, event)->name, event);
}

static void take_switch(struct standing_thread *thread, const struct event *event)
{
	thread->sched_out = event->sched;
	thread->waits_at = event->stack;
	thread->is_out = event->kind == EVENT_SCHED_OUT;
}

static int release_thread(void *context, struct open_thread *thread)
{
	free(((struct standing_thread *)thread)->name);
	return 0;
}

void checkpoint__track(struct checkpoint *checkpoint, const struct event *event)
{
	switch (event->kind) {
	case EVENT_CALL:
	case EVENT_RETURN:
		return call_stacks__track(&checkpoint->call_stacks, event);
	case EVENT_SCHED_OUT:
	case EVENT_SCHED_IN:
		return take_switch(thread_of(checkpoint, event), event);
	case EVENT_START:
		return replace(&checkpoint->start, event);
	case EVENT_PROCESS:
		return describe_process(checkpoint, event);
	case EVENT_NAME:
		return take_name(checkpoint, event);
	default:
		call_stacks__end(&checkpoint->call_stacks, event, release_thread, NULL);
		/* After an exec it is described anew, and its name is gone. */
		if (event->kind == EVENT_EXEC ||
		    (event->kind == EVENT_EXIT && event->exit.last_thread))
			forget_process(checkpoint, event->pid);
	}
}

static int push_thread(const struct standing_thread *standing, u64 ts, struct sink *sink)
{
	const struct open_thread *thread = &standing->thread;
	struct event event = { EVENT_CALL, thread->pid, thread->tid, .ts = ts };
	const struct open_stack *call_stack;
	int err = 0;

	TAILQ_FOREACH(call_stack, &thread->call_stacks, link) {
		for (u32 depth = 0; depth < call_stack->depth && !err; depth++) {
			const struct open_frame *frame = call_stack__frame(call_stack, depth);

			event.call = (struct call_event){ call_stack->id, depth, frame->function,
							  .flags = CALL_CONTEXT };
			err = sink__push(sink, &event);
		}
	}
	if (err || !standing->is_out)
		return err;
	event.kind = EVENT_SCHED_OUT;
	event.stack = standing->waits_at;
	event.sched = standing->sched_out;
	return sink__push(sink, &event);
}

int checkpoint__push_threads(const struct checkpoint *checkpoint, u64 ts, struct sink *sink)
{
	const struct open_thread *thread;
	int err = 0;

	TAILQ_FOREACH(thread, &checkpoint->call_stacks.threads, link)
		err = err ?: push_thread((const struct standing_thread *)thread, ts, sink);
	return err;
}

static int push_again(const struct event *kept, u64 ts, struct sink *sink)
{
	struct event event;

	if (!kept)
		return 0;
	event = *kept;
	event.ts = ts;
	if (event.kind == EVENT_START) {
		event.start.unix_time_ns += ts - kept->ts;
		event.start.attached |= ts > kept->ts;
	}
	return sink__push(sink, &event);
}

int checkpoint__push_all(const struct checkpoint *checkpoint, u64 ts, struct sink *sink)
{
	const struct standing_process *process;
	const struct open_thread *thread;
	int err = push_again(checkpoint->start, ts, sink);

	TAILQ_FOREACH(process, &checkpoint->processes, link) {
		err = err ?: push_again(process->description, ts, sink);
		err = err ?: push_again(process->name, ts, sink);
	}
	TAILQ_FOREACH(thread, &checkpoint->call_stacks.threads, link)
		err = err ?: push_again(((const struct standing_thread *)thread)->name, ts, sink);
	return err ?: checkpoint__push_threads(checkpoint, ts, sink);
}

void checkpoint__keep(const struct checkpoint *checkpoint, struct catalog *catalog)
{
	const struct open_thread *thread;

	TAILQ_FOREACH(thread, &checkpoint->call_stacks.threads, link)
		catalog__keep_stack(catalog, ((const struct standing_thread *)thread)->waits_at);
	hashmap__for_each(&checkpoint->call_stacks.by_id, entry) {
		const struct open_stack *call_stack = entry->pointer;

		for (u32 depth = 0; depth < call_stack->depth; depth++) {
			const struct open_frame *frame = call_stack__frame(call_stack, depth);

			catalog__keep_function(catalog, frame->function);
		}
	}
}

void checkpoint__free(struct checkpoint *checkpoint)
{
	while (checkpoint->by_pid.len)
		forget_process(checkpoint, TAILQ_FIRST(&checkpoint->processes)->description->pid);
	hashmap__drop(&checkpoint->by_pid);
	call_stacks__end(&checkpoint->call_stacks, &(struct event){ .kind = EVENT_END },
			 release_thread, NULL);
	call_stacks__free(&checkpoint->call_stacks);
	free(checkpoint->start);
	free(checkpoint);
}
