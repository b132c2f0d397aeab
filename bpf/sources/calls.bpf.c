// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Exact calls: the one program behind every site of a probe plan. */
#include "calls/cost.h"
#include "calls/fast_path.h"
#include "calls/overhead.h"
#include "calls/slow_path.h"
#include "core/names.h"
#include "core/thread.h"

SEC("uprobe.s")
int on_call_site(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	struct shadow *shadow = shadow__of(thread);
	struct site_hit hit = { .meaning = cookie.meaning, .stack_pointer = PT_REGS_SP(regs) };

	if (!thread || cookie.detail != thread->image.interpreter)
		return 0;
	overhead__note_trap(shadow, regs);
	cost__count(shadow, cookie);
	if (thread->image.lifted)
		return 0;

	hit.frame = arch__register(regs, cookie.meaning.reg);
	if (cookie.meaning.role == ROLE_CODE_FREE) {
		names__forget(thread, hit.frame);
		return 0;
	}
	thread->busy = true;
	if (!fast_path__take(shadow, hit.meaning, hit.frame))
		slow_path__handle(shadow, &hit);
	thread->busy = false;
	return 0;
}
