// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Calls to builtins and to native functions, on the same shadow stack as Python's. With no return
 * probe to tell which call has ended, the stack pointer does.
 */
#include "calls/builtin.h"
#include "calls/cost.h"
#include "calls/overhead.h"
#include "calls/slow_path.h"
#include "core/operand.h"
#include "core/thread.h"
#include "core/tstate.h"

static __always_inline enum frame_end how_builtin_ends(struct thread *thread)
{
	__u64 tstate = tstate__find(thread, true);

	return peek_word(thread, tstate + thread->image.layout.tstate_exception) ? END_EXCEPTION
										 : END_RETURN;
}

/* One call of a builtin can pass several sites on its way in. */
static __always_inline bool is_top(struct shadow *shadow, __u32 function)
{
	__u32 depth = shadow->call_stack.depth;

	return depth && function && call_stack__slot(shadow, depth - 1)->key.function == function;
}

static __always_inline void enter_or_leave(struct shadow *shadow, __u8 role, __u64 operand,
					   __u64 stack_pointer)
{
	struct site_hit hit = { .meaning.role = ROLE_WITHIN };
	int function = (int)operand;

	if (role == ROLE_BUILTIN_CALL || role == ROLE_OBJECT_CALL) {
		function = role == ROLE_OBJECT_CALL
				   ? builtin__learn(&shadow->thread, operand, 0)
				   : builtin__learn(&shadow->thread, shadow->builtin, operand);
		if (function < 0)
			return;
		shadow->builtin = 0;
	}
	if (slow_path__handle(shadow, &hit))
		return;
	if (role == ROLE_BUILTIN_LEAVE) {
		shadow__pop_foreign(shadow, stack_pointer, how_builtin_ends(&shadow->thread));
	} else if (role == ROLE_NATIVE_LEAVE) {
		shadow__pop_foreign(shadow, stack_pointer, END_RETURN);
	} else {
		shadow__pop_foreign(shadow, stack_pointer, END_UNKNOWN);
		if (role == ROLE_NATIVE_ENTER || !is_top(shadow, function))
			shadow__push_foreign(shadow, function, stack_pointer);
	}
}

/* Inlined, it takes Linux 6.1's verifier four times as many steps through this program. */
__noinline int foreign__note_trap(struct shadow *shadow)
{
	if (shadow)
		overhead__note_trap(shadow, arch__user_registers());
	return 0;
}

SEC("uprobe.s")
int on_foreign_site(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	__u64 operand, stack_pointer = PT_REGS_SP(regs);

	if (!thread)
		return 0;
	if (config.estimates)
		foreign__note_trap(shadow__of(thread));
	cost__count(shadow__of(thread), cookie);
	if (thread->image.lifted)
		return 0;

	operand = operand__read(regs, cookie);
	if (cookie.role == ROLE_BUILTIN_FOUND) {
		shadow__of(thread)->builtin = operand;
		return 0;
	}
	if (cookie.role >= ROLE_NATIVE_ENTER)
		stack_pointer = arch__callee_depth(stack_pointer);
	thread->busy = true;
	enter_or_leave(shadow__of(thread), cookie.role, operand, stack_pointer);
	thread->busy = false;
	return 0;
}
