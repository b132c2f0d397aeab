// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Holds an interpreter that is about to tear its objects down, until they have been counted. */
#include "core/emit.h"
#include "core/thread.h"
#include "records/memory.h"
#include "sources/hold.h"

SEC("uprobe.s")
int on_finalize(struct pt_regs *regs)
{
	struct thread *thread = thread__at_probe((union cookie){ bpf_get_attach_cookie(regs) });
	struct finalize_record record = {};

	if (!thread)
		return 0;
	record.head = record__head(RECORD_FINALIZE, &thread->who);
	record.ticket = hold__new_ticket();
	if (!emit__quiet(&record.head, sizeof(record)))
		hold__wait(PT_REGS_SP(regs), record.ticket, 0);
	return 0;
}
