// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/resume.h"

#include "core/thread.h"

/* The scheduler knows how long the thread has run since, unless it is a real-time one. */
__noinline int resume__late(void)
{
	struct thread *thread = thread__if_known(); /* as an argument it would have no shadow */
	__u64 ran_ns = current->se.sum_exec_runtime - current->se.prev_sum_exec_runtime;
	__u64 now = bpf_ktime_get_ns(), left_ns;

	if (!thread)
		return -EINVAL;
	/* A tick or a switch may have come in between. */
	left_ns = __sync_lock_test_and_set(&thread->left_cpu_ns, 0);
	if (left_ns && left_ns <= now)
		resume__after(thread, left_ns, ran_ns < now - left_ns ? now - ran_ns : now);
	return 0;
}
