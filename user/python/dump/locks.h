/* SPDX-License-Identifier: MIT */
/* The lock objects of another process, and the names that its code has for them. */
#pragma once

#include "python/live/frames.h"
#include "python/live/objects.h"

enum lock_kind {
	LOCK_NONE,
	LOCK_PLAIN,
	LOCK_REENTRANT,
	LOCK_SHARED,	/* of multiprocessing */
	LOCK_SEMAPHORE, /* the same, but several may have it */
};

enum lock_kind lock__kind(struct remote *remote, u64 object);

/* The object itself, or the lock inside a Condition or a Lock of multiprocessing; else 0. */
u64 lock__unwrap(struct remote *remote, u64 object);

/* The lock that a thread in this innermost frame sleeps on with this futex, or 0. */
u64 lock__find(struct remote *remote, const struct raw_frame *frame, u64 futex);

/* From 3.13: the address of the mutex or event that a thread with this futex is parked on. */
u64 lock__parked_on(struct remote *remote, u64 futex);

/* The ident of the thread that has a reentrant or a shared one, if one of this process does. */
u64 lock__owner(struct remote *remote, u64 lock);

/* A number that is the same for a shared lock in each process, and for no other lock. */
u64 lock__key(struct remote *remote, u64 lock);

static inline bool lock_key__is_shared(u64 key)
{
	return key >> 63;
}

/* Appends the global, attribute or local by which the frames reach it, or else its address. */
void lock__put_name(struct remote *remote, u64 lock, const raw_frame_list *frames,
		    struct strbuf *out);

/* Are those the globals of this module? */
bool globals__are_of(struct remote *remote, u64 globals, const char *module);

/* The Condition in whose wait() the frame is, or 0. */
u64 condition__of_frame(struct remote *remote, const struct raw_frame *frame);
