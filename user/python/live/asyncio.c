// SPDX-License-Identifier: MIT
#include "python/live/asyncio.h"

#include <inttypes.h>

#include "python/live/live.h"
#include "python/live/objects.h"

/* The loop that the C accelerator has noted for the thread, whoever implements that loop. */
static u64 running_loop(struct remote *remote, u64 tstate)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 loop;

	if (offsets->tstate_running_loop != ABSENT)
		return remote__word(remote, tstate, offsets->tstate_running_loop);
	loop = dict__get(remote, remote__word(remote, tstate, offsets->tstate_dict),
			 "__asyncio_running_event_loop__");
	/* Before 3.12 it is wrapped. */
	if (object__is(remote, loop, "_RunningLoopHolder"))
		return remote__word(remote, loop, offsets->object_size);
	return loop;
}

static bool loop_runs_in(struct remote *remote, u64 loop, const struct py_thread *thread)
{
	__int128 ident;

	if (int__value(remote, object__attribute(remote, loop, "_thread_id"), &ident))
		return ident == thread->ident;
	return loop == running_loop(remote, thread->tstate);
}

static u64 running_task(struct remote *remote, const struct py_thread *thread)
{
	u64 task = remote__word(remote, thread->tstate, remote->offsets->tstate_running_task);
	struct dict_cursor by_loop;

	if (task)
		return task;
	by_loop = dict__open(remote, interp__module_global(remote, thread->interp, "asyncio.tasks",
							   "_current_tasks"));
	while (dict__next(remote, &by_loop))
		if (loop_runs_in(remote, by_loop.key, thread))
			return by_loop.value;
	return 0;
}

bool task__put_name(struct remote *remote, u64 task, struct strbuf *out)
{
	u64 name = object__attribute(remote, task, "_name")
			   ?: remote__word(remote, task, remote->offsets->task_name);
	__int128 number;

	/* From 3.12 a default name stays a number until somebody asks for it. */
	if (!int__value(remote, name, &number))
		return string__put(remote, name, out);
	strbuf__printf(out, "Task-%" PRIu64, (u64)number);
	return true;
}

const struct raw_frame *asyncio__outermost_coroutine(struct remote *remote,
						     const raw_frame_list *frames)
{
	for (size_t i = frames->len; i--;) {
		u64 code = frames->items[i].code;

		if (remote__u32(remote, code, remote->layout->code_flags) & COROUTINE_FLAGS)
			return &frames->items[i];
	}
	return NULL;
}

bool asyncio__put_task_name(struct remote *remote, const struct py_thread *thread,
			    struct strbuf *out)
{
	scoped(vec__release) raw_frame_list frames = {};
	const struct raw_frame *frame;

	if (remote->offsets->task_name != ABSENT)
		return task__put_name(remote, running_task(remote, thread), out);

	/* Before 3.8 tasks have no names, and go by that of their coroutine. */
	if (!interp__module_global(remote, thread->interp, "asyncio.tasks", "Task"))
		return false;
	frames__walk(remote, thread->tstate, &frames);
	frame = asyncio__outermost_coroutine(remote, &frames);
	return frame &&
	       string__put(remote, remote__word(remote, frame->code, remote->layout->code_name),
			   out);
}

bool py_process__task_name(const struct py_process *process, u32 tid, struct strbuf *name)
{
	scoped(remote__close) struct remote remote = remote__open(process);
	scoped(vec__release) py_thread_list threads = {};

	threads__list(&remote, &threads);
	for (size_t i = threads.len; i--;)
		if (threads.items[i].tid == tid &&
		    asyncio__put_task_name(&remote, &threads.items[i], name))
			return true;
	return false;
}

bool py_process__runs_asyncio(const struct py_process *process, u32 tid)
{
	scoped(remote__close) struct remote remote = remote__open(process);
	scoped(vec__release) py_thread_list threads = {};

	threads__list(&remote, &threads);
	vec__for_each(&threads, thread) {
		u64 loop = thread->tid == tid ? running_loop(&remote, thread->tstate) : 0;

		if (loop && !object__is(&remote, loop, "NoneType"))
			return true;
	}
	return false;
}

bool py_process__uses_gevent(const struct py_process *process)
{
	scoped(remote__close) struct remote remote = remote__open(process);
	scoped(vec__release) py_thread_list threads = {};

	threads__list(&remote, &threads);
	return threads.len &&
	       interp__module_global(&remote, threads.items->interp, "gevent.hub", "Hub");
}
