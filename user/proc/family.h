/* SPDX-License-Identifier: MIT */
/* Who is whose child, as of one look at all processes. Zeroed, it has yet to look. */
#pragma once

#include "base/hashmap.h"
#include "proc/proc.h"

struct family {
	bool is_read;
	struct hashmap children; /* pid_list, by the parent's pid */
};

const pid_list *family__children(struct family *family, u32 pid);
void family__free(struct family *family);

/* 0 if it has none. `forked`: it has run no program of its own, so it began as a copy. */
u32 family__parent(u32 pid, bool *forked);
