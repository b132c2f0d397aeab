/* SPDX-License-Identifier: MIT */
/*
 * Reads the frames of watched calls from outside, now and then. That shows what no thread's stack
 * does: what a suspended coroutine awaits, and that a call has ended past its watchpoints.
 */
#pragma once

#include "sources/source.h"

/* Looks at the calls whose turn it is. */
int watch_looks__tend(struct source_state *self, u64 now);
