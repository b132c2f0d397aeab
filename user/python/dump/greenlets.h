/* SPDX-License-Identifier: MIT */
/* The greenlets of another process. Nothing lists them, so they are looked for in its memory. */
#pragma once

#include "python/live/heap.h"
#include "python/live/threads.h"

/* Appends what may be one. Returns why it cannot, or NULL. */
const char *greenlets__find(struct remote *remote, const py_thread_list *states,
			    object_list *found);

/* The innermost frame of one that is suspended, else 0. */
u64 greenlet__frame(struct remote *remote, u64 greenlet);
