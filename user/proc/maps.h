/* SPDX-License-Identifier: MIT */
/* The files whose code a process has mapped, and a safe way to open them. */
#pragma once

#include "base/vec.h"

/* Which file it is, whatever its path. */
struct file_id {
	u64 device, inode;
};

static inline bool file_id__equal(struct file_id a, struct file_id b)
{
	return a.device == b.device && a.inode == b.inode;
}

/* One executable mapping of a file. */
struct mapping {
	u64 start, end, offset;
	struct file_id id;
	char *path; /* as the kernel gives it, without " (deleted)" */
	bool deleted;
};

/* Sets `deleted` and a newly allocated `path` from a path as the kernel lists it. */
void mapping__set_path(struct mapping *mapping, const char *listed);

typedef VEC(struct mapping) mapping_list;

/* In order of address. Works also when the main thread has exited. */
int maps__read(u32 pid, mapping_list *maps);
void maps__free(mapping_list *maps);

/*
 * Opens the very file that is mapped, for reading: also one that was deleted or replaced, or lies
 * in another root. Anything but that regular file is refused, without blocking. Returns the
 * descriptor.
 */
int mapping__open(u32 pid, const struct mapping *mapping);

/* Opens a regular file by a path that is resolved inside the process's root. */
int proc__open_in_root(u32 pid, const char *path);

/* A process's root, held so that its files can be reached after it has died. */
int root__hold(u32 pid); /* -EEXIST if it is the tracer's own, which AT_FDCWD stands for below */
int root__open(int root, const char *path);
int root__open_mapping(int root, const struct mapping *mapping);
