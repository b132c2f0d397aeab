// SPDX-License-Identifier: MIT
#include "python/dump/hang.h"

#include <sys/syscall.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "proc/thread.h"
#include "python/dump/locks.h"
#include "python/dump/system_wait.h"

void hang__expect(struct hang *hang, u32 pid)
{
	wait_graph__process(&hang->graph, pid);
}

void hang__add(struct hang *hang, struct process_snapshot *snapshot)
{
	u32 pid = snapshot->process->pid;

	vec__push(&hang->snapshots, snapshot);
	vec__for_each(&snapshot->threads, thread) {
		struct wait_node *node = wait_graph__find(&hang->graph, pid, thread->tid);
		struct waiter waiter = { pid, thread, snapshot, false };

		/* One that is newer than the graph has not slept through anything. */
		if (!node) {
			node = wait_graph__thread(&hang->graph, pid, thread->tid);
			node->switches = UINT64_MAX;
		}
		node->data = xmemdup(&waiter, sizeof(waiter));
	}
}

const struct waiter *hang__waiter(const struct hang *hang, u32 pid, u32 tid)
{
	const struct wait_node *node = tid ? wait_graph__find(&hang->graph, pid, tid) : NULL;

	return node ? node->data : NULL;
}

static struct waiter *read_stranger(const struct wait_node *node)
{
	struct waiter waiter = { .pid = node->pid, .thread = xnew(struct thread_snapshot) };
	struct thread_snapshot *thread = waiter.thread;

	thread->tid = node->tid;
	thread->switches = node->switches;
	thread->state = lull__state(&(struct lull){ .pid = node->pid, .tid = node->tid });
	thread->is_blocked = blocked_call__read(node->pid, node->tid, &thread->call);
	return xmemdup(&waiter, sizeof(waiter));
}

static bool holds(const struct thread_snapshot *thread, u64 key)
{
	vec__for_each(&thread->held, held)
		if (*held == key)
			return true;
	return false;
}

/* Of two threads inside `with` for one lock, one has released it, and it is not known which. */
static void find_holder(const struct hang *hang, const struct waiter *waiter)
{
	struct blocker *blocker = &waiter->thread->blocker;
	size_t count = 0;

	vec__for_each(&hang->snapshots, snapshot) {
		if (*snapshot != waiter->process && !lock_key__is_shared(blocker->key))
			continue;
		vec__for_each(&(*snapshot)->threads, thread) {
			if (!holds(thread, blocker->key))
				continue;
			blocker->holder_pid = count ? 0 : (*snapshot)->process->pid;
			blocker->holder_tid = count++ ? 0 : thread->tid;
		}
	}
}

/* A fork copies a lock as it is, and no thread but its caller. */
static void look_for_fork(const struct waiter *waiter)
{
	scoped(remote__close) struct remote child = remote__open(waiter->process->process);
	scoped(remote__close) struct remote parent = remote__open(waiter->process->process);
	struct blocker *blocker = &waiter->thread->blocker;
	scoped(vec__release) pid_list tids = {};
	struct proc_status status;

	if (lock_key__is_shared(blocker->key))
		return;
	proc__stat(waiter->pid, 0, &status);
	parent.pid = parent.tid = status.parent_pid;
	if (status.forked &&
	    object__type(&parent, blocker->lock) == object__type(&child, blocker->lock))
		blocker->forked_from = parent.pid;
	if (blocker->key && !proc__threads(waiter->pid, &tids) && tids.len == 1)
		blocker->orphaned = ORPHANED_ALONE;
}

static void explain_lock(const struct hang *hang, const struct wait_node *node)
{
	const struct waiter *waiter = node->data;
	struct blocker *blocker = &waiter->thread->blocker;

	if (blocker->key)
		find_holder(hang, waiter);
	if (blocker->lock && !blocker->holder_tid)
		look_for_fork(waiter);
	/* A lock that knows its holder was read together with the waiter. */
	if (blocker->key && !wait_node__slept_through(node)) {
		blocker->holder_pid = blocker->holder_tid = blocker->forked_from = 0;
		blocker->orphaned = ORPHANED_NOT;
	}
}

/* A lone thread may wait for a signal's handler to release a lock, but not for one of a parent. */
static bool is_hopeless(const struct blocker *blocker)
{
	return blocker->orphaned == ORPHANED_OWNER_GONE ||
	       (blocker->orphaned == ORPHANED_ALONE && blocker->forked_from);
}

static void link_futex(struct hang *hang, struct wait_node *node, const struct blocker *blocker)
{
	node->polls = blocker->kind == BLOCKER_GIL;
	if (blocker->has_timeout)
		return;
	if (blocker->holder_tid)
		vec__push(&node->releasers, wait_graph__thread(&hang->graph, blocker->holder_pid,
							       blocker->holder_tid));
	else if (is_hopeless(blocker))
		vec__push(&node->releasers, node);
}

static bool has_run(u32 pid, const struct thread_snapshot *thread)
{
	struct lull lull = { .pid = pid, .tid = thread->tid, .switches = thread->switches };

	return !lull__lasted(&lull);
}

static void link_call(struct hang *hang, struct system_view *view, struct wait_node *node,
		      struct thread_snapshot *thread)
{
	scoped(vec__release) pid_list pids = {};
	const struct wait_node *holder;

	thread->blocker = system_wait__explain(view, node->pid, node->tid, &thread->call, &pids);
	/* Once the thread has gone on, its descriptor may be another file's. */
	if ((thread->blocker.name || thread->blocker.holder_pid) && has_run(node->pid, thread)) {
		thread->blocker =
			(struct blocker){ .kind = BLOCKER_SYSCALL,
					  .name = arch__syscall_name(thread->call.number) };
		return;
	}
	vec__for_each(&pids, pid)
		vec__push(&node->releasers, wait_graph__process(&hang->graph, *pid));
	if (!thread->blocker.holder_pid)
		return;
	holder = wait_graph__process(&hang->graph, thread->blocker.holder_pid);
	if (holder->releasers.len == 1)
		thread->blocker.holder_tid = holder->releasers.items[0]->tid;
}

static void link_thread(struct hang *hang, struct system_view *view, struct wait_node *node)
{
	const struct waiter *waiter = node->data = node->data ?: read_stranger(node);
	struct thread_snapshot *thread = waiter->thread;

	node->releasers.len = 0;
	if (!thread->is_blocked || (thread->state != 'S' && thread->state != 'D'))
		return;
	if (waiter->process && thread->call.number == SYS_futex)
		link_futex(hang, node, &thread->blocker);
	else
		link_call(hang, view, node, thread);
}

/*
 * Each thread was in the graph before anything is read here, so what this finds holds for the time
 * that they all slept. A thread that it adds is taken to be free.
 */
static void confirm(struct hang *hang, struct system_view *view)
{
	struct wait_graph *graph = &hang->graph;
	scoped(vec__release) wait_node_list suspects = {};

	vec__for_each(&graph->nodes, node)
		if ((*node)->is_stuck)
			vec__push(&suspects, *node);
	system_view__forget(view);
	view->is_thorough = true;
	vec__for_each(&suspects, node) {
		if ((*node)->tid)
			link_thread(hang, view, *node);
		else
			wait_graph__list_threads(graph, *node);
	}
	vec__for_each(&suspects, node)
		if ((*node)->tid && !(*node)->polls && !wait_node__slept_through(*node))
			(*node)->releasers.len = 0;
	wait_graph__find_stuck(graph);
}

/* Waiters for a GIL wake all the time, so only a holder that sleeps proves anything. */
static bool is_proven(const wait_node_list *threads)
{
	vec__for_each(threads, node)
		if ((*node)->polls && (*node)->releasers.items[0]->polls)
			return false;
	return true;
}

static void collect_deadlocks(struct hang *hang)
{
	scoped(vec__release) wait_node_list threads = {};

	for (size_t cursor = 0; wait_graph__next_deadlock(&hang->graph, &cursor, &threads);
	     threads.len = 0) {
		waiter_list deadlock = {};

		if (!is_proven(&threads))
			continue;
		vec__for_each(&threads, node) {
			((struct waiter *)(*node)->data)->is_deadlocked = true;
			vec__push(&deadlock, (*node)->data);
		}
		vec__push(&hang->deadlocks, deadlock);
	}
}

void hang__explain(struct hang *hang)
{
	scoped(system_view__forget) struct system_view view = { .strings = &hang->strings };
	const wait_node_list *nodes = &hang->graph.nodes;

	vec__for_each(nodes, node) {
		const struct waiter *waiter = (*node)->data;

		if (waiter && waiter->thread->blocker.kind == BLOCKER_LOCK)
			explain_lock(hang, *node);
	}
	for (size_t i = 0; i < nodes->len; i++)
		if (nodes->items[i]->tid)
			link_thread(hang, &view, nodes->items[i]);
	if (!wait_graph__find_stuck(&hang->graph))
		return;
	confirm(hang, &view);
	collect_deadlocks(hang);
}

void hang__free(struct hang *hang)
{
	vec__for_each(&hang->graph.nodes, node) {
		struct waiter *waiter = (*node)->data;

		if (waiter && !waiter->process)
			free(waiter->thread);
		free(waiter);
	}
	vec__free_with(&hang->deadlocks, vec__free);
	vec__free(&hang->snapshots);
	wait_graph__free(&hang->graph);
	intern__free(&hang->strings);
}
