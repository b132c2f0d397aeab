/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Names the functions and methods that are written in C. An extension may free a definition and
 * put another in its place, so the name is compared at each call. For programs that may sleep.
 */
#pragma once

#include "core/maps.h"

/*
 * The number of the builtin `object`, or 0 if it has no name. Fails unless it is a builtin, and the
 * C function at `code`, unless that is 0, is its own.
 */
int builtin__learn(struct thread *thread, __u64 object, __u64 code);
