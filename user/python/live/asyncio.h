/* SPDX-License-Identifier: MIT */
/* The asyncio task that a thread state in another process is running. */
#pragma once

#include "base/strbuf.h"
#include "python/live/frames.h"

/* The code object of the outermost coroutine among the frames, or 0. */
u64 asyncio__outermost_coroutine(struct remote *remote, const raw_frame_list *frames);

/* As py_process__task_name(). */
bool asyncio__put_task_name(struct remote *remote, const struct py_thread *thread,
			    struct strbuf *out);
