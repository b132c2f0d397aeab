// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Waits for the GIL, seen through its futexes. A thread that gets it at once makes no system call,
 * and costs nothing.
 *
 * A waiter wakes every few milliseconds to ask the holder to let go, so one wait is a series of
 * futex calls, and ends when the waiter finds the GIL free. The holder wakes it as it lets go, and
 * reports its own stack then: the only moment at which that is sure to hold still.
 */
#include "core/gil.h"

#include "calls/emit_calls.h"
#include "core/stack.h"
#include "core/syscall.h"
#include "core/thread.h"
#include "musl.h"
#include "records/gil.h"

#define FUTEX_COMMAND 0x7f

enum {
	FUTEX_WAIT = 0,
	FUTEX_WAKE = 1,
	FUTEX_WAIT_BITSET = 9,
};

/* A waiter that found the GIL taken is back in the kernel this soon, unless it got it after all. */
#define RETRY_NS 100000

struct gil_wait {
	__u64 gil, wanted_ns, woken_ns;
	__u64 futex; /* that it is in just now, or 0 */
};

TASK_STATE(gil_wait);

struct futex_key {
	__u64 address, image;
};

/* The GIL behind each futex that is waited on. musl unlinks a waiter before it wakes it. */
HASH_MAP(awaited_gils, struct futex_key, __u64, MAX_MUSL_WAITERS);

static __always_inline __u64 find_gil(struct thread *thread, __u64 futex)
{
	struct futex_key key = { futex, thread->who.image };
	__u64 *awaited = bpf_map_lookup_elem(&awaited_gils, &key);

	return awaited ? *awaited : gil__at(thread, futex);
}

static __always_inline void enter_futex(struct thread *thread, struct gil_wait *wait, __u64 futex,
					__u64 gil)
{
	struct futex_key key = { futex, thread->who.image };

	wait->futex = futex;
	if (musl_waiter__may_have(futex))
		bpf_map_update_elem(&awaited_gils, &key, &gil, BPF_ANY);
}

static __always_inline void leave_futex(struct thread *thread, struct gil_wait *wait)
{
	struct futex_key key = { wait->futex, thread->who.image };

	if (musl_waiter__may_have(wait->futex))
		bpf_map_delete_elem(&awaited_gils, &key);
	wait->futex = 0;
}

static __always_inline void end_wait(struct thread *thread, struct gil_wait *wait)
{
	struct gil_record record = { .gil = wait->gil };

	record.duration_ns = wait->woken_ns - wait->wanted_ns;
	wait->wanted_ns = 0;
	if (record.duration_ns >= config.min_duration_ns)
		emit__pending_calls(thread);
	record.head = record__head(RECORD_GIL_TAKEN, &thread->who);
	emit__event(thread, &record.head, sizeof(record));
}

static __always_inline bool is_retry(const struct gil_wait *wait, __u64 gil, __u64 now)
{
	return gil == wait->gil && now - wait->woken_ns < RETRY_NS;
}

SEC("tp_btf/sys_enter")
int BPF_PROG(on_gil_futex, struct pt_regs *saved, long number)
{
	bool is_futex = syscall__traits(number).class == SYSCALL_FUTEX;
	__u32 command = arch__syscall_argument(saved, 1) & FUTEX_COMMAND;
	bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
	__u64 futex = arch__syscall_argument(saved, 0);
	struct gil_record record = {};
	struct thread *thread = is_futex ? thread__current() : thread__if_known();
	struct gil_wait *wait = gil_wait__of(thread, current, is_futex);

	if (!wait)
		return 0;
	record.gil = is_futex ? find_gil(thread, futex) : 0;
	if (wait->wanted_ns && !is_retry(wait, record.gil, bpf_ktime_get_ns()))
		end_wait(thread, wait);
	if (!record.gil)
		return 0;

	if (waits)
		enter_futex(thread, wait, futex, record.gil);
	if (wait->wanted_ns || (!waits && command != FUTEX_WAKE))
		return 0;
	record.head = record__head(RECORD_GIL_RELEASED, &thread->who);
	if (waits) {
		record.head.kind = RECORD_GIL_WANTED;
		wait->gil = record.gil;
		wait->wanted_ns = record.head.ts;
	}
	stack__emit_with(thread, STACK_IN_TASK, &record.head, sizeof(record));
	return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_gil_futex_return)
{
	struct thread *thread = thread__if_known();
	struct gil_wait *wait = gil_wait__of(thread, current, false);

	if (!wait || !wait->futex)
		return 0;
	leave_futex(thread, wait);
	wait->woken_ns = bpf_ktime_get_ns();
	if (!gil__is_held(thread, wait->gil))
		end_wait(thread, wait);
	return 0;
}
