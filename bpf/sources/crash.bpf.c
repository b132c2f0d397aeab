// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Crashes: a fatal signal is seen as the kernel delivers it, while memory is intact. */
#include "sources/crash.h"
#include "core/stack.h"
#include "core/thread.h"

enum {
	SIG_DFL,
	SIG_IGN
};

#define SI_KERNEL	 0x80
#define EXIT_SIGNAL_MASK 0x7f

/* The start of a siginfo_t, which is part of the user-space ABI. */
struct signal_info {
	int number, error, code;
	__u64 address;
};

struct crash_state {
	struct signal_site caught; /* the last crash signal that went to a handler */
	bool caught_fault;	   /* which the kernel raised, and nobody sent */
	bool asked_too_much;	   /* its request for memory had its process killed */
};

TASK_STATE(crash_state);

static __always_inline bool is_crash_signal(__u32 signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT;
}

/* A crash is reported even if there is no room for its stack. */
static __always_inline void report_with_stack(struct thread *thread, struct crash_record *record)
{
	int err;

	thread->dying = true;
	err = stack__send(thread, STACK_IN_TASK);
	/* A handler may run on a stack of its own, or far below the fault. */
	if (!err && record->caught.signal)
		err = native_stack__send_memory(thread, STACK_IN_TASK,
						record->caught.stack_pointer);
	thread->dying = false;
	record->head.who = thread->who;
	record->head.stack = err ? STACK_NONE : STACK_IN_TASK;
	crash__report(record);
}

/* Fills in the record, and returns whether the signal ends the process. */
static __always_inline bool is_fatal(struct thread *thread, __u32 signal, void *raw_info,
				     struct k_sigaction *action, struct crash_record *record)
{
	const struct pt_regs *regs = arch__user_registers();
	__u64 handler = (__u64)BPF_CORE_READ(action, sa.sa_handler);
	struct crash_state *state = crash_state__of(thread, current, handler != SIG_DFL);
	struct signal_info info;
	bool is_fault;

	bpf_probe_read_kernel(&info, sizeof(info), raw_info);
	is_fault = info.code > 0 && info.code != SI_KERNEL;
	record->fatal.pc = PT_REGS_IP(regs);
	record->fatal.stack_pointer = PT_REGS_SP(regs);
	record->fatal.address = is_fault ? info.address : 0;
	record->fatal.signal = signal;

	if (handler != SIG_DFL) {
		/* Handlers pass a fault on to one another by raising its signal again. */
		if (state &&
		    (info.code > 0 || state->caught.signal != signal || !state->caught_fault)) {
			state->caught = record->fatal;
			state->caught_fault = info.code > 0;
		}
		return false;
	}
	if (!is_fault && state && state->caught.signal == signal)
		record->caught = state->caught;
	/* The first process of a PID namespace survives all signals but its own faults. */
	return !(current->signal->flags & SIGNAL_UNKILLABLE);
}

SEC("raw_tp/signal_deliver")
int BPF_PROG(on_signal, __u32 signal, void *raw_info, struct k_sigaction *action)
{
	struct crash_record record = { .head.kind = RECORD_CRASH };
	struct thread *thread = NULL;
	struct crash_state *state;

	if (is_crash_signal(signal) || (signal == SIGKILL && crash__is_oom_victim()))
		thread = thread__current();
	if (!thread)
		return 0;
	state = crash_state__of(thread, current, false);
	if (state && state->asked_too_much)
		record = crash__oom_record();
	else if (signal == SIGKILL || !is_fatal(thread, signal, raw_info, action, &record))
		return 0;
	report_with_stack(thread, &record);
	return 0;
}

/* The kernel ends the other threads by a SIGKILL for each, which they take where they are. */
SEC("raw_tp/signal_deliver")
int BPF_PROG(on_bystander_signal, __u32 signal)
{
	struct crash_record record = { .head = { .kind = RECORD_CRASH,
						 .detail = CRASH_BYSTANDER } };
	struct thread *thread = NULL;
	struct crash_state *state;

	if (signal == SIGKILL &&
	    (is_crash_signal(current->signal->group_exit_code & EXIT_SIGNAL_MASK) ||
	     crash__is_oom_victim()))
		thread = thread__current();
	state = crash_state__of(thread, current, false);
	if (thread && !(state && state->asked_too_much))
		report_with_stack(thread, &record);
	return 0;
}

/* This runs in whichever thread asked for memory. If that is the victim's, its stack tells why. */
SEC("raw_tp/mark_victim")
int on_oom_kill(void *ctx)
{
	struct thread *thread = crash__is_oom_victim() ? thread__current() : NULL;
	struct crash_state *state = crash_state__of(thread, current, true);

	if (state)
		state->asked_too_much = true;
	return 0;
}
