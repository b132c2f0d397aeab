// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* System calls. Each is reported as it returns, so one that is too short for -t costs little. */
#include "calls/emit_calls.h"
#include "calls/resume.h"
#include "core/gil.h"
#include "core/stack.h"
#include "core/thread.h"
#include "records/syscall.h"
#include "sources/label.h"
#include "sources/restart.h"

struct open_syscall {
	__u32 number;
	bool has_label;
};

TASK_STATE(open_syscall);

/* With -e gil those have events of their own. */
static __always_inline bool is_gil_wait(struct thread *thread, const struct pt_regs *saved,
					__u32 number)
{
	return config.gil && syscall__traits(number).class == SYSCALL_FUTEX &&
	       gil__at(thread, arch__syscall_argument(saved, 0));
}

SEC("tp_btf/sys_enter")
int BPF_PROG(on_syscall, struct pt_regs *saved, long number)
{
	struct thread *thread = thread__current();
	struct open_syscall *call = open_syscall__of(thread, current, true);

	if (!thread)
		return 0;
	thread->syscall_start_ns = 0;
	number = restart__number(thread, number);
	if (!call || is_gil_wait(thread, saved, number))
		return 0;
	call->has_label =
		syscall__traits(number).class == SYSCALL_CLOSE &&
		label__send_descriptor(thread, arch__syscall_argument(saved, 0), LABEL_AT_ENTRY);
	call->number = number;
	thread->syscall_start_ns = bpf_ktime_get_ns();
	return 0;
}

static __always_inline bool send_label(struct thread *thread, const struct open_syscall *call,
				       const struct pt_regs *saved, long result)
{
	struct syscall_traits traits = syscall__traits(call->number);
	__u64 argument = arch__syscall_argument(saved, traits.argument);

	switch (traits.class) {
	case SYSCALL_FILE:
	case SYSCALL_FILE_LOCK:
	case SYSCALL_MMAP:
		return label__send_descriptor(thread, argument, LABEL_AT_RETURN);
	case SYSCALL_ACCEPT:
		return label__send_descriptor(thread, result, LABEL_AT_RETURN);
	case SYSCALL_PATH:
		/* An empty path stands for the descriptor before it, as in glibc's fstat(). */
		return label__send_path(thread, argument) ||
		       (traits.argument &&
			label__send_descriptor(thread, arch__syscall_argument(saved, 0),
					       LABEL_AT_RETURN));
	case SYSCALL_CONNECT:
		return label__send_address(thread, argument, arch__syscall_argument(saved, 2));
	default:
		return call->has_label;
	}
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_syscall_return, struct pt_regs *saved, long result)
{
	struct thread *thread = thread__if_known();
	__u64 start_ns = thread ? thread->syscall_start_ns : 0;
	bool unseen = start_ns && start_ns == thread->image.found_ns;
	struct syscall_record record = {};
	struct open_syscall *call;

	if (!start_ns)
		return 0;
	resume__if_missed(thread);
	thread->syscall_start_ns = 0;
	call = open_syscall__of(thread, current, unseen);
	if (call && unseen)
		call->number = restart__number(thread, arch__syscall(saved));
	if (!call || (unseen && is_gil_wait(thread, saved, call->number)))
		return 0;
	record.duration_ns = bpf_ktime_get_ns() - start_ns;
	record.number = call->number;
	if (record.duration_ns < config.min_duration_ns || !emit__pending_calls(thread))
		return 0;
	record.result = restart__result(result);
	record.head = record__head(RECORD_SYSCALL, &thread->who);
	record.head.detail = send_label(thread, call, saved, result);
	stack__emit_with(thread, STACK_IN_TASK, &record.head, sizeof(record));
	return 0;
}
