/* SPDX-License-Identifier: MIT */
/* Sites around an interpreter, in its C library and its loader, where a process can be held. */
#pragma once

#include "arch/insn.h"

enum hold_site {
	HOLD_AT_FORK,
	HOLD_AT_LOADER,
	HOLD_AT_PRCTL,
	HOLD_AT_SYSCALL,
};

/* Appends file offsets. Fails with -ENOENT if the file has no such site. */
int hold_sites__find(int fd, enum hold_site kind, address_vec *offsets);

/* The loader that an executable asks for, to be freed; NULL for a script or a static one. */
char *hold_sites__loader_path(int fd);
