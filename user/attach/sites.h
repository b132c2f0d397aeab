/* SPDX-License-Identifier: MIT */
/* Decides which probes a capture wants in a file. */
#pragma once

#include "attach/binary.h"

bool sites__is_loader(const char *path);

/* By its name alone: is the file worth opening, if it is not the interpreter? */
bool sites__may_have(const struct programs *programs, const char *path);

/* Could a process that has these binaries map another that is to be probed? */
bool sites__may_come(const struct programs *programs, const binary_list *binaries);

/* Fills in binary->probes. `interpreter` is NULL unless the file is one. */
void sites__find(struct binary *binary, struct programs *programs,
		 const struct interpreter *interpreter, const char *path);
