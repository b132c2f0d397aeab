/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Gives each code object a number, and sends its name to user space once.
 *
 * An address can be freed and used for other code. Exact tracing has a probe that forgets a code
 * object when it is freed, so a lookup is all that a call costs. Stack walks have no such probe,
 * and nor has a gap: they compare a fingerprint of the name, the file and the line.
 */
#pragma once

#include "core/frame.h"

HASH_MAP(codes, struct code_key, struct code, MAX_CODES);

static __always_inline struct code *names__lookup(const struct thread *thread, __u64 code)
{
	struct code_key key = { code, thread->who.image };

	return bpf_map_lookup_elem(&codes, &key);
}

static __always_inline void names__forget(const struct thread *thread, __u64 code)
{
	struct code_key key = { code, thread->who.image };

	if (!bpf_map_delete_elem(&codes, &key))
		__sync_fetch_and_add(&codes_freed, 1);
}

/* 0 if there is none to be had. */
static __always_inline __u32 names__new_number(const struct thread *thread)
{
	__u32 pid = thread->who.pid;
	struct process *process = bpf_map_lookup_elem(&processes, &pid);

	if (!process || process->image != thread->who.image || process->functions >= MAX_FUNCTION)
		return 0;
	return next_number(&process->functions);
}

/* Makes sure that the frame's code is known, and rightly. Returns its number, or an error. */
int names__learn(struct thread *thread, const struct frame *frame);

/* For code whose strings are not in memory: has user space fetch them. Returns a number, or 0. */
int names__delegate(struct thread *thread, const struct frame *frame);
