/* SPDX-License-Identifier: MIT */
/* Places around an interpreter, in its C library and its loader, where a process can be caught. */
#pragma once

#include "base/vec.h"

enum hook {
	HOOK_FORK,
	HOOK_LOADER,
};

typedef VEC(u64) offset_list;

/* Appends file offsets. Fails with -ENOENT if the file has no such place. */
int hooks__find(int fd, enum hook hook, offset_list *offsets);

/* The loader that an executable asks for, to be freed; NULL for a script or a static one. */
char *hooks__loader_path(int fd);
