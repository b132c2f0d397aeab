/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Gives each function a number, and sends its name to user space once. `codes` has the number by
 * the address of each code object, and by name, so that code which is made anew gets its old one.
 *
 * An address can be freed and used for other code. Exact tracing has a probe that forgets a code
 * object when it is freed, so a lookup is all that a call costs. Stack walks have no such probe,
 * and nor has a gap: they compare a fingerprint of the name, the file and the line.
 */
#pragma once

#include "core/frame.h"

HASH_MAP(codes, struct code_key, struct code, MAX_CODES);

extern volatile bool evicting_codes; /* so a thread may have cached what the map no longer has */

static __always_inline struct code *names__lookup(const struct thread *thread, __u64 code)
{
	struct code_key key = { code, thread->who.image };

	return bpf_map_lookup_elem(&codes, &key);
}

static __always_inline void names__forget(const struct thread *thread, __u64 code)
{
	struct code_key key = { code, thread->who.image };

	if (!bpf_map_delete_elem(&codes, &key) || evicting_codes)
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

/*
 * Makes sure of an entry before a name is sent, and sets its number unless that is 0. `kind` is 0
 * or BY_NAME. Returns the entry's number, which is 0 in a new one, or -ENOSPC.
 */
int names__reserve(struct thread *thread, __u64 address, __u64 kind, __u32 function);

/* Makes sure that the frame's code is known, and rightly. Returns its number, or an error. */
int names__learn(struct thread *thread, const struct frame *frame);

/* For code whose strings are not in memory: has user space fetch them. Returns a number, or 0. */
int names__delegate(struct thread *thread, const struct frame *frame);
