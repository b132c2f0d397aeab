/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* System calls that a signal cuts short, and that the kernel may take up again. */
#pragma once

#include "core/syscall.h"

/* The kernel's own codes, which a program never sees, become -EINTR or SYSCALL_RESTARTED. */
long restart__result(long result);

/* restart_syscall() goes on with the call before it, whose arguments are still in place. */
static __always_inline __s64 restart__number(struct thread *thread, __s64 number)
{
	if (syscall__traits(number).class == SYSCALL_RESTART)
		return thread->has_last_syscall ? thread->last_syscall : number;
	if (number >= 0) {
		thread->last_syscall = number;
		thread->has_last_syscall = true;
	}
	return number;
}
