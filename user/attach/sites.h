/* SPDX-License-Identifier: MIT */
/* The sites at which the follower holds a process: in the loader, and in the C library. */
#pragma once

#include "attach/binary.h"
#include "kernel/programs.h"

bool sites__is_musl(const char *path);
bool sites__is_loader(const char *path);

/* By its name alone: is the file worth opening, if it is not the interpreter? */
bool sites__may_have(const struct programs *programs, const char *path);

/* Could a process that has these binaries map another that is to be probed? */
bool sites__may_come(const struct programs *programs, const binary_list *binaries);

void sites__add(struct binary *binary, const struct programs *programs, bool is_interpreter);
