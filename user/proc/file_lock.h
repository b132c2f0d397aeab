/* SPDX-License-Identifier: MIT */
/*
 * Who holds the lock that keeps another from being taken. /proc/locks has only the process that
 * took it, which may have passed it on by fork and exited; fdinfo has it under each holder.
 */
#pragma once

#include "proc/openers.h"
#include "proc/proc.h"

enum file_lock_family {
	FILE_LOCK_FLOCK,
	FILE_LOCK_POSIX, /* a process's */
	FILE_LOCK_OFD,	 /* an open file's, in conflict with those */
};

struct file_lock {
	enum file_lock_family family;
	bool exclusive;
	u64 first, last; /* bytes */
};

/* Appends those among the openers, and first the one that took it, if that still has it. */
void file_lock__find_holders(const struct file_lock *wanted, const struct opener *waiter,
			     const opener_list *openers, pid_list *holders);
