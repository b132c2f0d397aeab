/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Sends the running thread's Python stack, for a sample or any other event. */
#pragma once

#include "core/native_stack.h"

int stack__send_python(struct thread *thread, enum stack_level level);

/* The record that follows claims the stack by naming the same level in its head. */
static __always_inline int stack__send(struct thread *thread, enum stack_level level)
{
	int err = native_stack__is_wanted(thread) ? native_stack__send(thread, level) : 0;

	return err ?: stack__send_python(thread, level);
}

/* Writes an event of the running thread with its stack, or counts it as lost. */
static __always_inline void stack__emit_with(struct thread *thread, enum stack_level level,
					     struct record *record, __u64 size)
{
	record->stack = level;
	if (stack__send(thread, level))
		emit__lose(thread, 1);
	else
		emit__event(thread, record, size);
}
