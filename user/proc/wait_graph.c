// SPDX-License-Identifier: MIT
#include "proc/wait_graph.h"

#include "base/alloc.h"
#include "proc/thread.h"

struct wait_node *wait_graph__find(const struct wait_graph *graph, u32 pid, u32 tid)
{
	return hashmap__get(&graph->by_id, hashmap__pair(pid, tid));
}

static struct wait_node *add(struct wait_graph *graph, u32 pid, u32 tid)
{
	struct wait_node *node = xnew(struct wait_node);

	*node = (struct wait_node){ .pid = pid, .tid = tid };
	node->switches = tid ? thread__count_switches(pid, tid) : 0;
	hashmap__slot(&graph->by_id, hashmap__pair(pid, tid))->pointer = node;
	vec__push(&graph->nodes, node);
	return node;
}

struct wait_node *wait_graph__thread(struct wait_graph *graph, u32 pid, u32 tid)
{
	return wait_graph__find(graph, pid, tid) ?: add(graph, pid, tid);
}

void wait_graph__list_threads(struct wait_graph *graph, struct wait_node *process)
{
	scoped(vec__release) pid_list tids = {};

	process->releasers.len = 0;
	proc__threads(process->pid, &tids);
	vec__for_each(&tids, tid)
		vec__push(&process->releasers, wait_graph__thread(graph, process->pid, *tid));
}

struct wait_node *wait_graph__process(struct wait_graph *graph, u32 pid)
{
	struct wait_node *process = wait_graph__find(graph, pid, 0);

	if (!process) {
		process = add(graph, pid, 0);
		wait_graph__list_threads(graph, process);
	}
	return process;
}

bool wait_node__slept_through(const struct wait_node *thread)
{
	struct lull lull = { .pid = thread->pid, .tid = thread->tid, .switches = thread->switches };

	return lull__lasted(&lull) && lull.state == 'S';
}

static bool has_free_releaser(const struct wait_node *node)
{
	vec__for_each(&node->releasers, releaser)
		if (!(*releaser)->is_stuck)
			return true;
	return false;
}

bool wait_graph__find_stuck(struct wait_graph *graph)
{
	size_t count, before = 0;

	vec__for_each(&graph->nodes, node)
		(*node)->is_stuck = (*node)->releasers.len;
	for (;; before = count) {
		count = 0;
		vec__for_each(&graph->nodes, node) {
			(*node)->is_stuck &= !has_free_releaser(*node);
			count += (*node)->is_stuck;
		}
		if (count == before)
			return count;
	}
}

/* The node and all that it leads to, in the order of the waits. */
static void explore(struct wait_graph *graph, struct wait_node *start, wait_node_list *found)
{
	start->mark = ++graph->marks;
	vec__push(found, start);
	for (size_t i = 0; i < found->len; i++) {
		vec__for_each(&found->items[i]->releasers, releaser) {
			if ((*releaser)->mark != graph->marks)
				vec__push(found, *releaser);
			(*releaser)->mark = graph->marks;
		}
	}
}

static size_t reach_of(struct wait_graph *graph, struct wait_node *node)
{
	scoped(vec__release) wait_node_list found = {};

	if (!node->reach) {
		explore(graph, node, &found);
		node->reach = found.len;
	}
	return node->reach;
}

/* They all lead back to the first if each of them reaches as many. */
static bool is_knot(struct wait_graph *graph, const wait_node_list *found)
{
	vec__for_each(found, node)
		if (reach_of(graph, *node) != found->len)
			return false;
	return true;
}

bool wait_graph__next_deadlock(struct wait_graph *graph, size_t *cursor, wait_node_list *threads)
{
	while (*cursor < graph->nodes.len) {
		struct wait_node *start = graph->nodes.items[(*cursor)++];
		scoped(vec__release) wait_node_list found = {};

		if (!start->is_stuck || !start->tid)
			continue;
		explore(graph, start, &found);
		if (!is_knot(graph, &found))
			continue;
		vec__for_each(&found, node) {
			(*node)->is_stuck = false;
			if ((*node)->tid)
				vec__push(threads, *node);
		}
		return true;
	}
	return false;
}

void wait_graph__free(struct wait_graph *graph)
{
	vec__for_each(&graph->nodes, node)
		vec__free(&(*node)->releasers);
	vec__free(&graph->nodes);
	hashmap__free_all(&graph->by_id);
}
