// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "sources/idle.h"

#include "calls/resume.h"

/* A thread's state is made here, since the scheduler is no place for that. */
SEC("raw_tp/sys_exit")
int on_wait_return(void *ctx)
{
	struct thread *thread = thread__if_known();
	struct idle_debt *debt = idle_debt__of(thread, current, false);
	struct sched_record record = {};

	/* Until this succeeds, each of its waits has a walk. So a failure loses nothing. */
	if (thread && !debt)
		bpf_task_storage_get(&idle_debts, current, NULL, true);
	if (!debt)
		return 0;
	resume__if_missed(thread);
	idle__add_last_wait(thread, debt);
	if (debt->slept_ns < tick_ns)
		return 0;
	record.head = record__head(RECORD_IDLE_OWED, &thread->who);
	record.reason = debt->due_reason;
	idle__pay(thread, &record, &debt->slept_ns, STACK_IN_TASK);
	return 0;
}
