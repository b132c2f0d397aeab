/* SPDX-License-Identifier: MIT */
/* The tasks and futures of asyncio in another process, whether written in C or in Python. */
#pragma once

#include "python/live/frames.h"
#include "python/live/heap.h"

/* Appends the tasks of every loop, some of which may be done. Returns why it cannot, or NULL. */
const char *tasks__find(struct remote *remote, const py_thread_list *states, object_list *found);

/* False for what is left of one that was freed, whose memory may have other uses by now. */
bool task__is_alive(struct remote *remote, u64 task);

/* 0 if it is no task. */
u64 task__coroutine(struct remote *remote, u64 task);

/* That it awaits, or 0. */
u64 task__future(struct remote *remote, u64 task);

/* Once a future is done, it has none. */
bool future__has_callbacks(struct remote *remote, u64 future);

/* Appends the future, and those that gather(), wait(), a TaskGroup and the like end after it. */
void future__find_dependents(struct remote *remote, u64 future, object_list *found);

/* Whether all references to a future are those of a task that awaits it in these frames. */
bool future__is_only_in(struct remote *remote, u64 future, const raw_frame_list *frames);
