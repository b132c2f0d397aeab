/* SPDX-License-Identifier: MIT */
/* Which processes have a file, a pipe or a socket open. Zeroed, it has looked at none. */
#pragma once

#include "base/hashmap.h"
#include "proc/maps.h"

struct opener {
	u32 pid, descriptor;
	struct file_id id;
};

typedef VEC(struct opener) opener_list;

struct openers {
	struct hashmap processes; /* whether it could be looked at, by pid */
	struct hashmap by_file;	  /* opener_list */
	bool has_all;
};

/* False without permission. Each process is looked at once. */
bool openers__add_process(struct openers *openers, u32 pid);
void openers__add_all(struct openers *openers);

/* Among the processes that were added. It is valid until more are. */
opener_list *openers__of(struct openers *openers, struct file_id id);

/* O_RDONLY, O_WRONLY or O_RDWR. */
int opener__mode(const struct opener *opener);

void openers__free(struct openers *openers);
