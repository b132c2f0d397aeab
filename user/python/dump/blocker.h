/* SPDX-License-Identifier: MIT */
/* What a thread that sleeps is waiting for. */
#pragma once

#include "base/base.h"

enum blocker_kind {
	BLOCKER_NONE,
	BLOCKER_LOCK,
	BLOCKER_FILE_LOCK,
	BLOCKER_GIL,
	BLOCKER_THREAD,
	BLOCKER_CHILD,
	BLOCKER_PIPE,
	BLOCKER_SOCKET,
	BLOCKER_ACCEPT,
	BLOCKER_FILE,
	BLOCKER_CONDITION,
	BLOCKER_FUTEX,
	BLOCKER_POLL,
	BLOCKER_SLEEP,
	BLOCKER_SIGNAL,
	BLOCKER_SYSCALL,
	NR_BLOCKER_KINDS,
};

/* Why a lock will not be released, although nobody is seen to hold it. */
enum orphaned {
	ORPHANED_NOT,
	ORPHANED_OWNER_GONE,
	ORPHANED_ALONE, /* the process has no other thread */
};

struct blocker {
	enum blocker_kind kind;
	const char *name; /* or NULL */
	/* Who holds it, is waited for, or has the other end; 0 if that is not known. */
	u32 holder_pid, holder_tid;
	bool has_timeout;
	bool writes; /* to a pipe or a socket */

	/* For a lock. */
	u64 lock; /* the object */
	u64 key;  /* as in a thread's `held`; 0 if the lock knows its holder */
	enum orphaned orphaned;
	u32 forked_from; /* the parent, if the lock is a copy of one of that */
};
