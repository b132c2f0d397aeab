/* SPDX-License-Identifier: MIT */
/*
 * The file of a new recording. It is opened before the capture starts, so that a bad path launches
 * nothing. An earlier recording is moved aside only at the commit, so that no run without results
 * displaces it.
 */
#pragma once

#include "base/base.h"

/* Zeroed, it is closed. */
struct destination {
	const char *path;
	char *interim; /* its name until the commit, if `path` is taken */
	bool created;  /* and not committed, so closing removes it */
	int fd;
};

int destination__open(struct destination *file, const char *path);

/* Whether what is written to `fd` would end up in it, or in the file that it is to replace. */
bool destination__is(const struct destination *file, int fd);

int destination__commit(struct destination *file);
void destination__close(struct destination *file);
