// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Calls to builtins and to native functions, on the same shadow stack as Python's. With no return
 * probe to tell which call has ended, the stack pointer does.
 */
#include "lib/builtin.h"
#include "lib/cost.h"
#include "lib/hit.h"
#include "lib/operand.h"
#include "lib/thread.h"

static __always_inline void enter_or_leave(struct thread *thread, __u8 role, __u64 operand,
					   __u64 stack_pointer)
{
	struct hit hit = { .meaning.role = ROLE_WITHIN };
	int function = (int)operand;

	if (role == ROLE_BUILTIN_CALL) {
		function = builtin__learn(thread, thread->builtin, operand);
		if (function < 0)
			return;
		thread->builtin = 0;
	}
	if (hit__handle(thread, &hit))
		return;
	if (role == ROLE_FOREIGN_LEAVE) {
		shadow__pop_foreign(thread, stack_pointer, operand ? END_RETURN : END_EXCEPTION);
	} else {
		shadow__pop_foreign(thread, stack_pointer, END_UNKNOWN);
		shadow__push_foreign(thread, function, stack_pointer);
	}
}

SEC("uprobe.s")
int on_foreign_site(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe_once(cookie);
	__u64 operand;

	if (!thread)
		return 0;
	cost__count(thread, cookie);
	if (thread->image.lifted)
		return 0;

	operand = operand__read(regs, cookie);
	if (cookie.role == ROLE_BUILTIN_FOUND) {
		thread->builtin = operand;
		return 0;
	}
	thread->busy = true;
	enter_or_leave(thread, cookie.role, operand, PT_REGS_SP(regs));
	thread->busy = false;
	return 0;
}
