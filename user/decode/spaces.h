/* SPDX-License-Identifier: MIT */
/*
 * The code that each followed process has mapped, as of the point that the event stream has
 * reached. Files are opened as they appear, since a crash leaves no time for that.
 */
#pragma once

#include "kernel/mmaps.h"
#include "native/space.h"

struct process_space {
	struct space space;
	struct file_source files;
	int root;   /* AT_FDCWD if it is the tracer's */
	bool stale; /* changes were lost, so /proc is to be read again */
};

struct spaces {
	struct mmaps *mmaps; /* or NULL */
	struct hashmap by_pid, objfiles;
	struct objfile *vdso;
	u64 reread_ns; /* when /proc is due again, without `mmaps` */
};

/* Unless the caller then opens `mmaps`, they read /proc now and then. */
void spaces__init(struct spaces *spaces);
void spaces__free(struct spaces *spaces);

/* Takes in the changes made before `ts`. Call it often, or the kernel's buffer fills up. */
void spaces__advance(struct spaces *spaces, u64 ts);

void spaces__fork(struct spaces *spaces, u32 parent_pid, u32 child_pid, u64 ts);
void spaces__exit(struct spaces *spaces, u32 pid);

/* Reads /proc for a process that is not known yet. */
struct process_space *spaces__get(struct spaces *spaces, u32 pid);
