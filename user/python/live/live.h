/* SPDX-License-Identifier: MIT */
/*
 * Questions about a running Python process, answered from its memory without pausing it. Thread
 * ids are those of the tracer's namespace, and all text is valid UTF-8.
 */
#pragma once

#include "base/strbuf.h"
#include "python/live/interpreters.h"

struct thread_name {
	u32 tid;
	char *name;
};

typedef VEC(struct thread_name) thread_name_list;

/* Appends the name of each thread that the threading module knows. */
int py_process__thread_names(const struct py_process *process, thread_name_list *names);
void thread_names__free(thread_name_list *names);

/* Also answers for a process that has yet to initialise its interpreter, from its environment. */
bool py_process__jit_enabled(const struct py_process *process);

/*
 * Appends the name of the asyncio task that the thread is running now; false if there is none.
 * Before 3.8, where tasks have no names, it is that of the task's coroutine.
 */
bool py_process__task_name(const struct py_process *process, u32 tid, struct strbuf *name);

/* Whether asyncio has a running loop for the thread, whoever implements that loop. */
bool py_process__runs_asyncio(const struct py_process *process, u32 tid);
bool py_process__uses_gevent(const struct py_process *process);
