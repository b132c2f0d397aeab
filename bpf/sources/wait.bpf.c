// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "sources/wait.h"

#include "core/gil.h"
#include "core/syscall.h"
#include "records/sched.h"
#include "sources/restart.h"

#define TASK_INTERRUPTIBLE   1
#define TASK_UNINTERRUPTIBLE 2

static __always_inline enum off_cpu reason_of_file(__u32 descriptor)
{
	__u32 type = file__type(syscall__file(descriptor));

	return type == S_IFREG || type == S_IFDIR || type == S_IFBLK ? OFF_DISK : OFF_SOCKET;
}

__noinline __u32 wait__reason(struct thread *thread, __u32 state)
{
	const struct pt_regs *saved = arch__user_registers();
	struct syscall_traits traits;
	__u64 argument;

	if (!thread)
		return OFF_OTHER;
	traits = syscall__traits(restart__number(thread, arch__syscall(saved)));
	argument = arch__syscall_argument(saved, traits.argument);
	if (!state)
		return OFF_PREEMPTED;
	/* Stopped by a signal or a debugger, or frozen. */
	if (!(state & (TASK_INTERRUPTIBLE | TASK_UNINTERRUPTIBLE)))
		return OFF_OTHER;
	if (arch__syscall(saved) < 0)
		return OFF_FAULT;

	switch (traits.class) {
	case SYSCALL_FILE:
		return reason_of_file(argument);
	case SYSCALL_CLOSE:
	case SYSCALL_PATH:
	case SYSCALL_SYNC:
		return state & TASK_UNINTERRUPTIBLE ? OFF_DISK : OFF_OTHER;
	case SYSCALL_POLL:
		/* Before 3.11 time.sleep() is a select() for nothing. */
		return (__u32)argument ? OFF_SOCKET : OFF_SLEEP;
	case SYSCALL_ACCEPT:
	case SYSCALL_CONNECT:
	case SYSCALL_EPOLL:
		return OFF_SOCKET;
	case SYSCALL_SLEEP:
		return OFF_SLEEP;
	case SYSCALL_FUTEX:
		return gil__at(thread, argument) ? OFF_GIL : OFF_LOCK;
	case SYSCALL_LOCK:
	case SYSCALL_FILE_LOCK:
		return OFF_LOCK;
	case SYSCALL_CHILD:
		return OFF_CHILD;
	default:
		return OFF_OTHER;
	}
}
