// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "sources/idle.h"

/*
 * The kernel may leave out the tracepoint's programs for a switch, without counting that. The
 * scheduler knows how long the thread has run since, unless it is a real-time one.
 */
__noinline int idle__end_missed(struct thread *thread)
{
	struct record record;
	__u64 left_ns, ran_ns;

	if (!thread || !thread->left_cpu_ns)
		return 0;
	record = record__head(RECORD_IDLE_OVER, &thread->who);
	ran_ns = current->se.sum_exec_runtime - current->se.prev_sum_exec_runtime;
	/* A tick or a switch may have come in between. */
	left_ns = __sync_lock_test_and_set(&thread->left_cpu_ns, 0);
	if (!left_ns || left_ns > record.ts)
		return 0;
	record.ts -= ran_ns < record.ts - left_ns ? ran_ns : 0;
	thread->off_cpu_ns += record.ts - left_ns;
	emit__event(thread, &record, sizeof(record));
	return 0;
}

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
	idle__end_missed(thread);
	idle__add_last_wait(thread, debt);
	if (debt->slept_ns < tick_ns)
		return 0;
	record.head = record__head(RECORD_IDLE_OWED, &thread->who);
	record.reason = debt->due_reason;
	idle__pay(thread, &record, &debt->slept_ns, STACK_IN_TASK);
	return 0;
}
