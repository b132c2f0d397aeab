/* SPDX-License-Identifier: MIT */
/* What /proc says about the system call that a thread sleeps in, and about its descriptors. */
#pragma once

#include "base/hashmap.h"
#include "base/strbuf.h"
#include "proc/maps.h"

#define NR_SYSCALL_ARGUMENTS 6

struct blocked_call {
	s64 number; /* negative outside a system call, as in a page fault */
	u64 arguments[NR_SYSCALL_ARGUMENTS];
	u64 stack_pointer, pc;
};

/* False if the thread is running or gone. */
bool blocked_call__read(u32 pid, u32 tid, struct blocked_call *call);

/* One process's descriptors. Set `pid`, and leave the rest zero. */
struct descriptors {
	u32 pid;
	bool has_peers;
	struct hashmap peers; /* of its network namespace, by inode */
};

/* S_IF*, or 0. */
u32 descriptor__type(u32 pid, u32 number);

/* The same, and which file it is. `tid` is a thread that has not exited. */
u32 descriptor__identify(u32 tid, u32 number, struct file_id *id);

/* Appends its file in fdinfo. */
void descriptor__put_info(u32 pid, u32 number, struct strbuf *info);

/* The path, or an Internet socket's peer, as valid text for the caller to free; or NULL. */
char *descriptors__name(struct descriptors *descriptors, u32 number);

void descriptors__free(struct descriptors *descriptors);
