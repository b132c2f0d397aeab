/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF programs know about each system call. User space fills in the table. */
#pragma once

#include "integers.h"

#define NR_SYSCALLS 512

/* Where the comment speaks of an argument, `argument` says which. */
enum syscall_class {
	SYSCALL_OTHER,
	SYSCALL_FILE,	 /* on the descriptor in an argument */
	SYSCALL_CLOSE,	 /* the same, and it is gone afterwards */
	SYSCALL_PATH,	 /* on the path in an argument */
	SYSCALL_ACCEPT,	 /* on the descriptor that it returns */
	SYSCALL_CONNECT, /* on the address in an argument, whose size follows */
	SYSCALL_POLL,	 /* waits for as many descriptors as an argument says */
	SYSCALL_EPOLL,
	SYSCALL_EPOLL_CREATE,
	SYSCALL_SLEEP,
	SYSCALL_SYNC,
	SYSCALL_FUTEX,
	SYSCALL_LOCK,
	SYSCALL_FILE_LOCK, /* on the descriptor in an argument */
	SYSCALL_CHILD,
	SYSCALL_MMAP,
	SYSCALL_RESTART,
};

struct syscall_traits {
	__u8 class;
	__u8 argument; /* from 0 */
};
