// SPDX-License-Identifier: MIT
/* The tables that sum events by the function they happened in: syscall, wait, gil and gc. */
#include "view/describe.h"
#include "view/report/report.h"

#define OF(member) offsetof(struct group, member)

static void gather_syscalls(struct groups *groups, const struct event *event)
{
	const struct syscall_event *syscall = &event->syscall;
	struct group_key key = {};

	if (event->kind != EVENT_SYSCALL)
		return;
	key.name = catalog__add_string(groups->catalog, syscall->name);
	key.detail = groups__detail(groups, syscall->path);
	key.function = groups__culprit(groups, event);
	groups__add(groups, key, syscall->duration_ns)->amount +=
		syscall->result < 0 && syscall->result != -ERESTART;
}

static const struct group_column syscall_columns[] = {
	{ { "errors", "ERRORS", COLUMN_COUNT, COLUMN_OPTIONAL }, OF(amount) },
	{ { "name", "SYSCALL", COLUMN_TEXT, COLUMN_KEY }, OF(key.name) },
	{ { "function", "FUNCTION", COLUMN_TEXT, COLUMN_KEY }, OF(function) },
	{ { "path", "PATH", COLUMN_TEXT, 0 }, OF(key.detail) },
	{},
};

struct waiter {
	struct open_thread thread;
	u64 out_since; /* 0 while it runs */
	u32 reason;
	const struct function *function;
};

static void add_wait(struct groups *groups, const struct function *function,
		     const struct sched_event *sched)
{
	struct group_key key = { .function = function };
	struct group *group;

	key.name = catalog__add_string(groups->catalog, wait_reason__name(sched->reason));
	group = groups__add(groups, key, sched->duration_ns);
	group->amount += sched->runnable_ns;
	if (sched->duration_ns == group->stats.max_ns)
		group->waker_tid = sched->waker_tid;
}

/* A thread that is stuck would otherwise be missing from the table that should show it. */
static void add_unfinished_waits(struct groups *groups, u64 now)
{
	const struct open_thread *thread;

	TAILQ_FOREACH(thread, &groups->call_stacks.threads, link) {
		const struct waiter *waiter = (const struct waiter *)thread;
		struct sched_event sched = { .reason = waiter->reason,
					     .duration_ns = now - waiter->out_since };

		if (waiter->out_since)
			add_wait(groups, waiter->function, &sched);
	}
}

static void gather_waits(struct groups *groups, const struct event *event)
{
	struct waiter *waiter;

	if (event->kind == EVENT_END)
		add_unfinished_waits(groups, event->ts);
	if (event->kind != EVENT_SCHED_OUT && event->kind != EVENT_SCHED_IN)
		return;
	waiter = (struct waiter *)call_stacks__thread(&groups->call_stacks, event);
	if (event->kind == EVENT_SCHED_OUT || !waiter->out_since || !waiter->function ||
	    event->stack)
		waiter->function = groups__culprit(groups, event);
	waiter->reason = event->sched.reason;
	waiter->out_since = event->kind == EVENT_SCHED_OUT ? event->ts : 0;
	if (event->kind == EVENT_SCHED_IN)
		add_wait(groups, waiter->function, &event->sched);
}

static const struct group_column wait_columns[] = {
	{ { "runnable_ns", "RUNNABLE", COLUMN_TIME, COLUMN_OPTIONAL }, OF(amount) },
	{ { "waker_tid", "WAKER", COLUMN_ID, COLUMN_OPTIONAL }, OF(waker_tid) },
	{ { "reason", "REASON", COLUMN_TEXT, COLUMN_KEY }, OF(key.name) },
	{ { "function", "FUNCTION", COLUMN_TEXT, COLUMN_KEY }, OF(function) },
	{},
};

static void gather_gil_waits(struct groups *groups, const struct event *event)
{
	struct group_key key = { .number = event->tid };
	const struct function *running;
	struct group *group;

	if (event->kind != EVENT_GIL_WAIT)
		return;
	running = describe__culprit(groups->catalog, event->gil.holder_stack);
	key.other_number = event->gil.holder_tid;
	key.function = groups__culprit(groups, event);
	key.detail = running ? running->name : NULL;
	group = groups__add(groups, key, event->gil.duration_ns);
	group->thread = hashmap__get(&groups->thread_names, key.number) ?: group->thread;
	group->other_thread =
		hashmap__get(&groups->thread_names, key.other_number) ?: group->other_thread;
}

static const struct group_column gil_columns[] = {
	{ { "tid", "TID", COLUMN_ID, 0 }, OF(key.number) },
	{ { "thread", "THREAD", COLUMN_TEXT, COLUMN_OPTIONAL }, OF(thread) },
	{ { "function", "WAITS IN", COLUMN_TEXT, COLUMN_KEY }, OF(function) },
	{ { "holder_tid", "HOLDER", COLUMN_ID, COLUMN_OPTIONAL }, OF(key.other_number) },
	{ { "holder_thread", "THREAD", COLUMN_TEXT, COLUMN_OPTIONAL }, OF(other_thread) },
	{ { "holder_function", "RUNS", COLUMN_TEXT, COLUMN_KEY }, OF(key.detail) },
	{},
};

static void gather_collections(struct groups *groups, const struct event *event)
{
	const struct gc_event *gc = &event->gc;
	struct group_key key = {};

	if (event->kind != EVENT_GC)
		return;
	key.number = gc->generation < 0 ? CELL_UNKNOWN : (u64)gc->generation;
	key.function = groups__culprit(groups, event);
	groups__add(groups, key, gc->duration_ns)->amount += MAX(gc->collected, 0);
}

static const struct group_column gc_columns[] = {
	{ { "collected", "COLLECTED", COLUMN_COUNT, COLUMN_OPTIONAL }, OF(amount) },
	{ { "generation", "GENERATION", COLUMN_ID, COLUMN_KEY }, OF(key.number) },
	{ { "function", "FUNCTION", COLUMN_TEXT, COLUMN_KEY }, OF(function) },
	{},
};

const struct report_kind report_by_syscall = { "syscall", EXTRA_SYSCALL, .of_groups = groups__table,
					       .gathering = { gather_syscalls, .blames = true,
							      .columns = syscall_columns } };
const struct report_kind report_by_wait = { "wait", .needs_sched = true, .of_groups = groups__table,
					    .gathering = { gather_waits, .blames = true,
							   sizeof(struct waiter), wait_columns } };
const struct report_kind report_by_gil = { "gil", EXTRA_GIL, .of_groups = groups__table,
					   .gathering = { gather_gil_waits, .blames = true,
							  .columns = gil_columns } };
const struct report_kind report_by_gc = { "gc", EXTRA_GC, .of_groups = groups__table,
					  .gathering = { gather_collections, .blames = true,
							 .columns = gc_columns } };
