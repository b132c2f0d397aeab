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
