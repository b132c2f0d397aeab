// SPDX-License-Identifier: MIT
#include "python/dump/tasks.h"

#include "base/hashmap.h"
#include "base/text.h"
#include "python/dump/locals.h"
#include "python/live/objects.h"

#define WORD	       sizeof(u64)
#define MAX_TASKS      (1 << 22)
#define MAX_DEPENDENTS 64
#define MAX_ATTEMPTS   8

/* What no header of CPython publishes. These are in words after the object's head... */
enum {
	FUTURE_LOOP,
	FUTURE_FIRST_CALLBACK,
	FUTURE_CALLBACKS = 3
};
enum {
	PARTIAL_FUNCTION,
	PARTIAL_ARGUMENTS
};
/* ...and these from a task's name. */
enum {
	TASK_FUTURE = -2,
	TASK_COROUTINE = -1,
	TASK_NODE = 2
};

/* Where a free-threaded build has the two parts of a count of references. */
#define REFERENCES_LOCAL  12
#define REFERENCES_SHARED 16
#define SHARED_FLAG_BITS  2

static bool is_in_c(struct remote *remote, u64 future)
{
	return object__is_a(remote, future, "_asyncio.Future");
}

static u64 task_field(struct remote *remote, u64 task, s64 index, const char *attribute)
{
	if (object__is_a(remote, task, "_asyncio.Task"))
		return remote__word(remote, task + index * WORD, remote->offsets->task_name);
	task = object__attribute(remote, task, attribute);
	return object__is(remote, task, "NoneType") ? 0 : task;
}

u64 task__coroutine(struct remote *remote, u64 task)
{
	return task_field(remote, task, TASK_COROUTINE, "_coro");
}

u64 task__future(struct remote *remote, u64 task)
{
	return task_field(remote, task, TASK_FUTURE, "_fut_waiter");
}

/* The table is gone through at once, and again if the set has moved to another meanwhile. */
static bool add_weak_set(struct remote *remote, u64 weak_set, object_list *found)
{
	u64 set = object__attribute(remote, weak_set, "data"), cursor = 0;
	u64 table = remote__word(remote, set, remote->offsets->set_table);
	size_t first = found->len;

	for (u64 item; found->len < MAX_TASKS && (item = set__next(remote, set, &cursor));)
		vec__push(found, item);
	remote__refresh(remote);
	if (table != remote__word(remote, set, remote->offsets->set_table)) {
		found->len = first;
		return false;
	}
	for (size_t i = first; i < found->len; i++) {
		remote__renew_budget(remote);
		found->items[i] = object__field(remote, found->items[i], 0);
	}
	return true;
}

/* From 3.14. Its head follows the running task, in 3.15 after another field. */
static bool add_thread_list(struct remote *remote, u64 tstate, object_list *found)
{
	u64 head = tstate + remote->offsets->tstate_running_task +
		   WORD * (1 + py_version__since(&remote->plan->version, 15));
	scoped(hashmap__drop) struct hashmap seen = {};

	for (u64 node = remote__word(remote, head, 0); node != head;
	     node = remote__word(remote, node, 0)) {
		u64 task = node - TASK_NODE * WORD - remote->offsets->task_name;

		remote__renew_budget(remote);
		if (found->len >= MAX_TASKS || hashmap__slot(&seen, node)->value++ ||
		    !object__is_a(remote, task, "_asyncio.Task"))
			return false;
		vec__push(found, task);
	}
	return true;
}

static bool add_steadily(struct remote *remote, bool (*add)(struct remote *, u64, object_list *),
			 u64 source, object_list *found)
{
	size_t before = found->len;

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		found->len = before;
		if (add(remote, source, found))
			return true;
		remote__refresh(remote);
	}
	return false;
}

const char *tasks__find(struct remote *remote, const py_thread_list *states, object_list *found)
{
	const char *name =
		py_version__since(&remote->plan->version, 12) ? "_scheduled_tasks" : "_all_tasks";
	scoped(hashmap__drop) struct hashmap interps = {};
	bool whole = true;

	vec__for_each(states, state) {
		if (remote->offsets->tstate_running_task != ABSENT)
			whole &= add_steadily(remote, add_thread_list, state->tstate, found);
		if (hashmap__slot(&interps, state->interp)->value++ ||
		    !interp__module_global(remote, state->interp, "asyncio.tasks", "Task"))
			continue;
		if (remote->offsets->task_name == ABSENT)
			return "tasks are listed from Python 3.8 on";
		whole &= add_steadily(
			remote, add_weak_set,
			interp__module_global(remote, state->interp, "asyncio.tasks", name), found);
	}
	return whole ? NULL : "some tasks are missing: their list kept changing while it was read";
}

/* From index 0, until it returns 0. */
static u64 callback_at(struct remote *remote, u64 future, u64 index)
{
	u64 list;

	if (is_in_c(remote, future)) {
		u64 first = object__field(remote, future, FUTURE_FIRST_CALLBACK);

		if (first && !index--)
			return first;
		list = object__field(remote, future, FUTURE_CALLBACKS);
	} else {
		list = object__attribute(remote, future, "_callbacks");
	}
	return tuple__item(remote, list__item(remote, list, index), 0);
}

bool future__has_callbacks(struct remote *remote, u64 future)
{
	return future && callback_at(remote, future, 0);
}

static bool is_of_asyncio(struct remote *remote, u64 function)
{
	u64 globals = remote__word(remote, function, remote->offsets->function_globals);
	scoped(strbuf__free) struct strbuf module = {};

	return object__is(remote, function, "function") &&
	       string__put(remote, dict__get(remote, globals, "__name__"), &module) &&
	       text__starts_with(strbuf__str(&module), "asyncio.");
}

static void add_dependent(struct remote *remote, u64 future, object_list *found)
{
	vec__for_each(found, known)
		if (*known == future)
			return;
	if (found->len < MAX_DEPENDENTS &&
	    (is_in_c(remote, future) || object__is_a(remote, future, "Future")))
		vec__push(found, future);
}

/* Each such helper has the future that it sets in its closure, its arguments or its object. */
static void follow_callback(struct remote *remote, u64 callback, object_list *found)
{
	u64 inner = object__field(remote, callback, METHOD_FUNCTION);

	if (is_of_asyncio(remote, callback)) {
		u64 cells = remote__word(remote, callback, remote->layout->function_closure);

		for (u64 i = 0, cell; (cell = tuple__item(remote, cells, i)); i++)
			if (!task__coroutine(remote, object__field(remote, cell, 0)))
				add_dependent(remote, object__field(remote, cell, 0), found);
	} else if (object__is(remote, callback, "method") && is_of_asyncio(remote, inner)) {
		u64 group = object__field(remote, callback, METHOD_SELF);

		add_dependent(remote, object__attribute(remote, group, "_on_completed_fut"), found);
	} else if (object__is_a(remote, callback, "functools.partial") &&
		   is_of_asyncio(remote, inner)) {
		u64 arguments = object__field(remote, callback, PARTIAL_ARGUMENTS);

		add_dependent(remote, tuple__item(remote, arguments, 0), found);
	}
}

void future__find_dependents(struct remote *remote, u64 future, object_list *found)
{
	vec__push(found, future);
	for (size_t i = 0; i < found->len; i++)
		for (u64 index = 0, callback;
		     index < MAX_DEPENDENTS &&
		     (callback = callback_at(remote, found->items[i], index));
		     index++)
			follow_callback(remote, callback, found);
}

static s64 count_references(struct remote *remote, u64 object)
{
	if (!remote->plan->version.free_threaded)
		return remote__u32(remote, object, remote->layout->object_type - WORD);
	return remote__u32(remote, object, REFERENCES_LOCAL) +
	       ((s64)remote__word(remote, object, REFERENCES_SHARED) >> SHARED_FLAG_BITS);
}

bool task__is_alive(struct remote *remote, u64 task)
{
	return count_references(remote, task) > 0 &&
	       (!is_in_c(remote, task) ||
		object__type_flags(remote, object__field(remote, task, FUTURE_LOOP)) &
			(TYPE_IS_HEAP | TYPE_IS_GC));
}

/* The task has one, and so has the iterator that its innermost frame awaits. */
bool future__is_only_in(struct remote *remote, u64 future, const raw_frame_list *frames)
{
	s64 known = 2;

	if (!frames->len || object__is_a(remote, future, "_asyncio.Task") ||
	    !object__is_a(remote, frames__awaited(remote, vec__last(frames)),
			  "_asyncio.FutureIter"))
		return false;
	vec__for_each(frames, frame)
		for (struct local_cursor local = {}; locals__next(remote, frame, &local);)
			known += local.value == future && !local.in_cell;
	return count_references(remote, future) == known;
}
