/* SPDX-License-Identifier: MIT */
/* Takes in processes that the kernel's side has not seen being born. */
#pragma once

#include "attach/tracee.h"
#include "proc/proc.h"

struct adoption {
	struct tracees *tracees;
	pid_list waiting;
	size_t next;
	bool found_new;
	u32 last_image;
};

/* False for a zombie and for a kernel thread too. */
bool adopt__is_alive(u32 pid);

/* Each of -p. Fails if one does not exist, or if none of them can ever give anything. */
int adopt__roots(struct adoption *adoption);

/* The child that will exec the command at `path`. */
int adopt__launched(struct adoption *adoption, u32 pid, const char *path);

/* Lists the others: the descendants of the roots, or all that -a or --cgroup stand for. */
int adopt__list(struct adoption *adoption);

/* Takes in the next of those; false once there are none. */
bool adopt__next(struct adoption *adoption);
