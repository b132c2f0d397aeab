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
#include "core/peek.h"
#include "stub_area.h"

#define PAGES_OF_A_SLOT ((int)(SLOT_SIZE / PAGE_SIZE) + 2)

enum drain {
	DRAIN_ALL,
	/* With interrupts off, when maps get no new memory. It stops short if a tree needs any. */
	DRAIN_SPARINGLY,
};

/*
 * Adds a desk's outbox to the tree, and returns how many tallies that had. To add all of its sums
 * fails with -EAGAIN while it is in use.
 */
int batch__clear_desk(__u32 index, bool wholly);

/* Fails with -EAGAIN, having taken what it could. */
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

int batch__give_up(struct shadow *shadow, int err);

/* For a program that may sleep, and cannot leave the entries for later. */
static __always_inline void batch__drain_or_lose(struct shadow *shadow)
{
	int err = batch__drain(&shadow->thread, DRAIN_ALL);

#pragma nounroll
	for (int i = 0; err && i < PAGES_OF_A_SLOT; i++) {
		peek__fault_in(&shadow->thread);
		err = batch__drain(&shadow->thread, DRAIN_ALL);
	}
	if (config.batches && (err || shadow->batch.missed_a_name))
		batch__give_up(shadow, err);
}

/* After an event that was reported at once: the slot's next entry follows from that. */
int batch__restart(struct shadow *shadow, __u64 slot);

/* Keeps the name of code that is being freed, for the entries that another thread may have of it.
 */
int batch__bury(struct thread *thread, __u64 address);
