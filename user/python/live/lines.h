/* SPDX-License-Identifier: MIT */
/* The tables in which a code object maps its instructions to source lines. */
#pragma once

#include "base/reader.h"
#include "python/plan/plan.h"

/*
 * The line of the instruction `offset` bytes into the bytecode; a negative offset is that of a
 * frame yet to start. Returns 0 if the instruction has no line, or the table is damaged or cut
 * short.
 */
u32 lines__find(const struct py_version *version, struct reader table, u32 first_line, s64 offset);
