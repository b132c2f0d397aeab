/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Sends the file, peer or name that an event is about, in a raw form that user space turns into
 * text. */
#pragma once

#include "core/syscall.h"
#include "core/text.h"

/*
 * Each program has its own buffer on a CPU. Newer kernels can preempt one and run the other there,
 * but none runs the same program twice at once.
 */
enum label_program {
	LABEL_AT_ENTRY,
	LABEL_AT_RETURN,
	NR_LABEL_PROGRAMS,
};

/* Each returns whether there was one, and it was sent. The last two are for the return. */
bool label__send_descriptor(struct thread *thread, __u32 descriptor, enum label_program program);
bool label__send_path(struct thread *thread, __u64 address);
bool label__send_address(struct thread *thread, __u64 address, __u32 size);

/* For a program that may sleep. A text with no size is a C string. */
int label__send_name(struct thread *thread, const struct text *text);
