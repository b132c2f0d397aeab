// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "sources/restart.h"

#include "records/syscall.h"

enum {
	ERESTARTSYS = 512,    /* restarted, unless a handler without SA_RESTART runs */
	ERESTARTNOINTR = 513, /* always */
	ERESTARTNOHAND = 514, /* unless a handler runs */
	ERESTART_RESTARTBLOCK = 516,
};

#define NR_SIGNALS     64
#define DEFAULT_ACTION 0
#define IGNORE	       1
#define RESTART_FLAG   0x10000000
/* By default these are ignored or stop the process: SIGCHLD to SIGURG, and SIGWINCH. */
#define HARMLESS_SIGNALS (0x7fULL << 16 | 1ULL << 27)

/* Whether delivering the signal, counted from 0, ends the call for good. */
__noinline bool restart__ended_by(__u32 index, long code)
{
	struct k_sigaction *actions = (void *)BPF_CORE_READ(current, sighand) +
				      bpf_core_field_offset(struct sighand_struct, action);
	struct k_sigaction *action =
		(void *)actions + index * bpf_core_type_size(struct k_sigaction);
	__u64 handler = (__u64)BPF_CORE_READ(action, sa.sa_handler);

	if (handler == DEFAULT_ACTION)
		return !(HARMLESS_SIGNALS >> index & 1);
	return handler != IGNORE && code != ERESTARTNOINTR &&
	       (code != ERESTARTSYS || !(BPF_CORE_READ(action, sa.sa_flags) & RESTART_FLAG));
}

/* The tracepoint comes before signals are delivered, so this goes by those that are pending. */
__noinline long restart__result(long result)
{
	__u64 pending;

	if (result > -ERESTARTSYS || result < -ERESTART_RESTARTBLOCK)
		return result;
	pending = (BPF_CORE_READ(current, pending.signal.sig[0]) |
		   BPF_CORE_READ(current, signal, shared_pending.signal.sig[0])) &
		  ~BPF_CORE_READ(current, blocked.sig[0]);
	for (__u32 index = 0; index < NR_SIGNALS; index++)
		if (pending >> index & 1 && restart__ended_by(index, -result))
			return -EINTR;
	return SYSCALL_RESTARTED;
}
