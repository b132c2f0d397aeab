/* SPDX-License-Identifier: MIT */
/*
 * Puts a thread's Python frames where they belong among its native frames. Each native frame of
 * the eval loop stands for one run of Python frames: the one that C code called, and those that
 * Python code called from there without leaving the loop.
 */
#pragma once

#include "native/kernel.h"
#include "native/space.h"

struct python_run {
	size_t first; /* index of its outermost frame */
	u64 anchor;   /* an address within its eval loop's native frame, or 0 if none is known */
};

struct merge {
	struct stack python;
	const struct python_run *runs; /* innermost first */
	size_t nr_runs;
	const struct native_stack *native;
	/* For a crash: the innermost frame shows whatever it is, and offsets are exact. */
	bool precise;
	const struct file_source *files;
	struct catalog *catalog;
};

/*
 * Appends the frames, outermost first, without those of the interpreter and of the thread's start.
 * If the native stack is incomplete, a cut mark stands where its known part begins.
 */
void merge__run(const struct merge *merge, frame_vec *frames);
