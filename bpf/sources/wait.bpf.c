// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "sources/wait.h"

#include "core/gil.h"
#include "core/syscall.h"
#include "records/sched.h"
#include "sources/restart.h"

#define TASK_INTERRUPTIBLE   1
#define TASK_UNINTERRUPTIBLE 2

static __always_inline bool is_on_disk(__u32 descriptor)
{
	__u32 type = file__type(syscall__file(descriptor));

	return type == S_IFREG || type == S_IFDIR || type == S_IFBLK;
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

	if (traits.class == SYSCALL_FILE && is_on_disk(argument))
		return OFF_DISK;
	if (traits.class == SYSCALL_FUTEX && gil__at(thread, argument))
		return OFF_GIL;
	return off_cpu__in_syscall(traits.class, argument, state & TASK_UNINTERRUPTIBLE);
}
