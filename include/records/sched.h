/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Context switches, and the moments at which other sources look at a running thread. */
#pragma once

#include "record.h"
#include "syscalls.h"

/* The values are those of the event stream's wait_reason. */
enum off_cpu {
	OFF_OTHER,
	OFF_PREEMPTED,
	OFF_SLEEP,
	OFF_DISK,
	OFF_SOCKET,
	OFF_LOCK,
	OFF_GIL,
	OFF_FAULT,
	OFF_CHILD,
	OFF_UNSEEN = 0xff, /* it left before its process was found; no event has this */
};

/*
 * Why a thread sleeps in a system call. The caller tells a file from OFF_SOCKET for SYSCALL_FILE,
 * and the GIL from OFF_LOCK for SYSCALL_FUTEX.
 */
static inline enum off_cpu off_cpu__in_syscall(enum syscall_class class, __u64 argument,
					       bool uninterruptible)
{
	switch (class) {
	case SYSCALL_CLOSE:
	case SYSCALL_PATH:
	case SYSCALL_SYNC:
		return uninterruptible ? OFF_DISK : OFF_OTHER;
	case SYSCALL_POLL:
		/* Before 3.11 time.sleep() is a select() for nothing. */
		return (__u32)argument ? OFF_SOCKET : OFF_SLEEP;
	case SYSCALL_FILE:
	case SYSCALL_ACCEPT:
	case SYSCALL_CONNECT:
	case SYSCALL_EPOLL:
		return OFF_SOCKET;
	case SYSCALL_SLEEP:
		return OFF_SLEEP;
	case SYSCALL_FUTEX:
	case SYSCALL_LOCK:
	case SYSCALL_FILE_LOCK:
		return OFF_LOCK;
	case SYSCALL_CHILD:
		return OFF_CHILD;
	default:
		return OFF_OTHER;
	}
}

/* detail: the CPU. */
struct sched_record {
	struct record head;
	__u64 duration_ns, runnable_ns;
	__u32 waker_tid;
	__u8 reason; /* OFF_* */
};

/* When a running thread is looked at. */
enum occasion {
	AT_TICK,
	AT_SWITCH_OUT, /* it is leaving its CPU */
	AT_SWITCH_IN,  /* it has one again; this comes without a stack */
};

/* detail: whether garbage is being collected. That of a RECORD_IDLE is the reason for the wait. */
struct sample_record {
	struct record head;
	__u64 weight_ns; /* the time that the tick stands for */
};
