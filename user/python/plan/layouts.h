/* SPDX-License-Identifier: MIT */
/*
 * Struct layouts and opcode numbers of every supported CPython. The tables behind this header are
 * written by tools/layouts/generate.py from each version's own headers.
 */
#pragma once

#include "python/plan/plan.h"
#include "value_plan.h"

#define NR_OPCODES 256

/* Enough of the start of _PyRuntime to hold _Py_DebugOffsets in any version. */
#define DEBUG_OFFSETS_SIZE 2048

/*
 * Fills in plan->layout and plan->offsets for plan->version. `runtime` is the start of _PyRuntime
 * as the file initialises it, or NULL: from 3.13 what it says overrides the tables. Fails with
 * -ENOTSUP, naming the version, if there is no table for it.
 */
int layouts__fill(struct plan *plan, const void *runtime, size_t size);

/* From 3.11 on. NULL for a number that the version leaves unused. */
const char *opcode__name(const struct py_version *version, u8 opcode);

/* In bytes, with its argument and its inline cache. */
u32 opcode__size(const struct py_version *version, u8 opcode);

/* Whether an exception that a handler had goes on from there. */
bool opcode__raises_again(const struct py_version *version, u8 opcode);

/* -1 if the version has no such opcode. */
int opcode__number(const struct py_version *version, const char *name);
