/* SPDX-License-Identifier: MIT */
/* The asyncio task that a thread state in another process is running. */
#pragma once

#include "base/strbuf.h"
#include "python/live/frames.h"

/* The outermost coroutine among the frames, or NULL. */
const struct raw_frame *asyncio__outermost_coroutine(struct remote *remote,
						     const raw_frame_list *frames);

/* From 3.8. */
bool task__put_name(struct remote *remote, u64 task, struct strbuf *out);

/* As py_process__task_name(). */
bool asyncio__put_task_name(struct remote *remote, const struct py_thread *thread,
			    struct strbuf *out);
