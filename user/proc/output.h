/* SPDX-License-Identifier: MIT */
/* Opens a file for results, in a way that is safe for root in a directory that others can write. */
#pragma once

#include "base/base.h"

enum output_access {
	OUTPUT_SHARED,	/* 0666, less the umask */
	OUTPUT_PRIVATE, /* 0600, also if the file was there before */
};

/*
 * Creates or empties the file and returns its descriptor. No symbolic link of another user is
 * followed, anywhere in the path. Under sudo a new file belongs to the user who ran sudo. Devices
 * and FIFOs are opened as they are; /dev/stdout and /dev/fd/N give a copy of that descriptor.
 */
int output__open(const char *path, enum output_access access);
