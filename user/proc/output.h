/* SPDX-License-Identifier: MIT */
/* Opens a file for results, in a way that is safe for root in a directory that others can write. */
#pragma once

#include "base/base.h"

/*
 * Creates or empties the file, for its owner's eyes alone, and returns its descriptor. No symbolic
 * link of another user is followed, anywhere in the path. Under sudo a new file belongs to the user
 * who ran sudo. Devices and FIFOs are opened as they are; /dev/stdout and /dev/fd/N give a copy of
 * that descriptor.
 */
int output__open(const char *path);

/*
 * The same, but a file that has contents stays as it is, with its descriptor in `*earlier`. What is
 * written to the returned one is then held in memory. Otherwise `*earlier` is -1.
 */
int output__open_sparing(const char *path, int *earlier);

/* Replaces the contents of `earlier` by what `fd` holds. From then on `fd` is that file. */
int output__replace(const char *path, int fd, int earlier);

/*
 * Opens a directory in the same careful way, and shows by making and removing the file `trial` that
 * it can be written. `folder` is empty, or ends with a slash.
 */
int output__open_directory(const char *folder, const char *trial);

/* Creates a file there that does not exist yet. It leaves no sentence with an error. */
int output__create(int directory, const char *name);
