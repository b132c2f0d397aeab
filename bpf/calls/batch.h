/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Takes in the calls that the stubs of --patch have noted in the target, as if each had hit a
 * probe. A stub lets an event wait only if its code has a name and its frame follows from the last,
 * so no frame needs to be read here: they are gone by now.
 *
 * Any other event of a thread must come after its calls, and so takes them in first.
 */
#pragma once

#include "calls/call_stack.h"
#include "stub_area.h"

enum drain {
	DRAIN_FOR_NOW, /* sums of calls may stay with the CPU, since the thread goes on there */
	DRAIN_FOR_GOOD,
	/* The same with interrupts off, when maps get no new memory. It stops short if a tree needs
	 * any. */
	DRAIN_SPARINGLY,
};

/* Fails with -EFAULT, having taken what it could, or with -EAGAIN. */
int batch__take(struct shadow *shadow, enum drain drain);

static __always_inline int batch__drain(struct thread *thread, enum drain drain)
{
	int err;

	if (!config.batches || !thread || thread->busy || !shadow__of(thread)->batch.slot)
		return 0;
	thread->busy = true;
	err = batch__take(shadow__of(thread), drain);
	thread->busy = false;
	return err;
}

/* For a program that may sleep, and cannot leave the entries for later. */
int batch__drain_or_lose(struct shadow *shadow);

/* After an event that was reported at once: the slot's next entry follows from that. */
int batch__restart(struct shadow *shadow, __u64 slot);

/* Keeps the name of code that is being freed, for the entries that another thread may have of it.
 */
int batch__bury(struct thread *thread, __u64 code);
