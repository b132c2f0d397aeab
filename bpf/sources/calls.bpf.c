// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Exact calls: the one program behind every site of a probe plan. */
#include "calls/batch.h"
#include "calls/cost.h"
#include "calls/fast_path.h"
#include "calls/overhead.h"
#include "calls/resume.h"
#include "calls/slow_path.h"
#include "calls/values.h"
#include "core/names.h"
#include "core/thread.h"
#include "sources/gate.h"

static __always_inline bool is_at_opcode(struct site_meaning meaning)
{
	return meaning.role == ROLE_ENTER || meaning.role == ROLE_RETURN ||
	       meaning.role == ROLE_YIELD;
}

/* The result itself, at a site that has it in a register or on the C stack. */
static __always_inline __u64 result_at(const struct pt_regs *regs, __u8 place)
{
	__u64 result = 0;

	if (place >= RESULT_SAVED)
		bpf_copy_from_user(&result, sizeof(result),
				   (const __u64 *)PT_REGS_SP(regs) + (place - RESULT_SAVED));
	else if (place >= RESULT_IN_REGISTER)
		result = arch__register(regs, place - RESULT_IN_REGISTER);
	return result;
}

SEC("uprobe.s")
int on_call_site(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	struct shadow *shadow = shadow__of(thread);
	struct site_hit hit = { .meaning = cookie.meaning, .stack_pointer = PT_REGS_SP(regs) };

	if (!thread || cookie.detail != thread->image.interpreter)
		return 0;
	resume__if_missed(thread);
	overhead__note_trap(shadow, regs);
	cost__count(shadow, cookie);
	if (thread->image.lifted)
		return 0;

	if (config.patch && thread->image.patch == PATCH_IN && is_at_opcode(hit.meaning))
		return 0;
	if (config.batches)
		batch__drain_or_lose(shadow);

	hit.frame = arch__register(regs, cookie.meaning.reg);
	if (cookie.meaning.role == ROLE_CODE_FREE) {
		if (config.batches)
			batch__bury(thread, hit.frame);
		names__forget(thread, hit.frame);
		return 0;
	}
	thread->busy = true;
	if (!fast_path__take(shadow, hit.meaning, hit.frame))
		slow_path__handle(shadow, &hit);
	if (values__are_due(shadow))
		values__read(shadow, hit.meaning.result, result_at(regs, hit.meaning.result));
	thread->busy = false;
	if (config.patch && thread->image.patch == PATCH_WANTED && is_at_opcode(hit.meaning))
		gate__ask_for_stubs(shadow, hit.stack_pointer);
	return 0;
}
