/* SPDX-License-Identifier: MIT */
/*
 * The stacks of threads that are asleep when the tracer attaches. They hit no probe and switch no
 * context, so their frames are read from outside, once.
 */
#pragma once

#include "decode/images.h"

struct initial_stack {
	u32 pid, tid;
	stack_ref stack;
	u64 read_ns;
};

typedef VEC(struct initial_stack) initial_stack_list;

/* Adds nothing for a process that began during the capture. */
void initial_stacks__read(struct stream *stream, struct known_image *image,
			  initial_stack_list *stacks);
