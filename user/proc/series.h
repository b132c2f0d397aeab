/* SPDX-License-Identifier: MIT */
/*
 * Files that are named after one path and the time, of which only so many are kept. A file gets its
 * name once it is whole. None is replaced, and none is removed that the series has not written.
 */
#pragma once

#include "base/vec.h"

struct series_file {
	char *name;
	ino_t inode;
	bool spare;
};

/* Zeroed, it is closed. */
struct series {
	char *folder; /* as it was typed, with its slash; or "" */
	char *stem;
	int directory;
	u32 max_files;
	VEC(struct series_file) files; /* oldest first */
};

/* `path` is a directory, or a name such as logs/api.data; NULL stands for `fallback`, a name. */
int series__open(struct series *series, const char *path, const char *fallback, u32 max_files);
void series__close(struct series *series);

struct series_entry {
	u64 unix_ns;
	bool spare; /* it is to go before the others */
	int (*write)(void *context, int fd);
	void *context;
};

/* Writes a file, which is then the last of `files`. */
int series__add(struct series *series, const struct series_entry *entry, u64 *size);

/* Removes what is beyond `max_files`, and says so: the oldest spare file, or else the oldest. */
void series__prune(struct series *series);
