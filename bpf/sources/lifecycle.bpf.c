// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Forks, execs and exits: which processes are followed, and when their state is freed. */
#include "calls/cost.h"
#include "calls/emit_calls.h"
#include "calls/shadow.h"
#include "core/process.h"
#include "core/text.h"
#include "core/thread.h"
#include "sources/crash.h"
#include "sources/hold.h"

#include "records/lifecycle.h"

/* From the system call in fork() to the hold site after it, in bytes. */
#define MAX_FORK_SITE_DISTANCE 32

static __always_inline bool is_python(__u32 image)
{
	return bpf_map_lookup_elem(&images, &image);
}

/* Other programs matter in a tree of processes, but not on a whole machine. */
static __always_inline void report(struct record *record, __u64 size, bool python)
{
	if ((python || config.scope == SCOPE_TREE) && emit__quiet(record, size))
		count(COUNT_RING_FULL);
}

static __always_inline void end_thread(__u32 id)
{
	struct thread *thread = bpf_map_lookup_elem(&threads, &id);

	if (!thread)
		return;
	if (config.exact) {
		thread__refresh(thread);
		shadow__abandon(shadow__of(thread));
		if (shadow__of(thread)->cost.hits + shadow__of(thread)->cost.watchpoint_hits >=
		    FEW_HITS)
			cost__report(shadow__of(thread));
	}
	if (thread->lost)
		emit__losses(thread, bpf_ktime_get_ns());
	bpf_map_delete_elem(&threads, &id);
}

/* The child runs the same interpreter at the same addresses, but has no probes yet. */
static __always_inline void inherit_image(struct thread *parent, const struct who *child)
{
	struct image copy = parent->image;

	copy.generation = 0;
	copy.gaps = 0;
	copy.lifted = false;
	copy.forked = true;
	if (config.emits_calls)
		copy.inherited = emit__inherited_calls(shadow__of(parent), child);
	if (bpf_map_update_elem(&images, &child->image, &copy, BPF_ANY))
		count(COUNT_PROCESSES_FULL);
}

/* A child that was made in some other way than by the C library's fork() passes no hold site. */
static __always_inline bool can_hold_child(const struct thread *thread)
{
	return thread && thread->image.fork_site - PT_REGS_IP(arch__user_registers()) <=
				 MAX_FORK_SITE_DISTANCE;
}

/* The parent waits for the child before this one, so that it cannot outrun the tracer. */
static __always_inline void hold_child(struct process *parent, struct notification *notification)
{
	struct process *child = bpf_map_lookup_elem(&processes, &notification->who.pid);

	if (!child) {
		notification__send(notification);
	} else if (!hold__request(notification)) {
		parent->ticket = parent->child_ticket;
		parent->child_ticket = child->ticket = notification->ticket;
	}
}

SEC("raw_tp/sched_process_fork")
int BPF_PROG(on_fork, void *forking, struct task_struct *child)
{
	struct task_struct *parent = current;
	struct fork_record record = { .head.kind = RECORD_FORK };
	bool new_process = BPF_CORE_READ(child, tgid) != parent->tgid;
	bool shared = BPF_CORE_READ(child, mm) == parent->mm;
	struct notification notification = { .kind = shared ? NOTIFICATION_VFORKED
							    : NOTIFICATION_FORKED };
	struct process *process;
	struct thread *thread;

	if (stopped)
		return 0;
	record.child.pid = task__pid(child);
	record.child.tid = task__tid(child);
	if (record.child.pid == config.tracer_pid)
		tracer_task = (__u64)BPF_CORE_READ(child, group_leader);

	/* User space may have added a process just as it exited, and this one has its pid. */
	if (new_process)
		bpf_map_delete_elem(&processes, &record.child.pid);
	thread = thread__current();
	process = process__current(&record.head.who);
	if (!process || (!thread && config.scope != SCOPE_TREE))
		return 0;
	if (thread)
		emit__pending_calls(thread);

	if (!new_process)
		record.child.image = record.head.who.image;
	else if (config.follow)
		record.child.image = process__begin_image(record.child.pid);
	record.head.ts = bpf_ktime_get_ns();
	record.head.detail = shared;
	report(&record.head, sizeof(record), thread);
	if (!new_process)
		return 0;

	if (thread && record.child.image && !shared)
		inherit_image(thread, &record.child);
	notification.who = record.child;
	notification.related = record.head.who.image;
	if (can_hold_child(thread))
		hold_child(process, &notification);
	else
		notification__send(&notification);
	return 0;
}

SEC("raw_tp/sched_process_exec")
int BPF_PROG(on_exec, void *execing, int old_id)
{
	struct task_struct *task = current;
	struct exec_record record = { .head.kind = RECORD_EXEC };
	struct notification notification = { .kind = NOTIFICATION_EXECED };
	struct text argv = { .data = task->mm->arg_start };
	__u64 size = task->mm->arg_end - argv.data;
	bool was_python;

	if (stopped || !process__current(&notification.who))
		return 0;
	end_thread(old_id);
	end_thread(task->pid);
	record.old_image = notification.who.image;
	notification.related = notification.who.image;
	was_python = is_python(record.old_image);

	if (config.scope == SCOPE_CGROUP && !process__in_scope(notification.who.pid)) {
		bpf_map_delete_elem(&processes, &notification.who.pid);
		notification.kind = NOTIFICATION_EXITED;
	} else {
		notification.who.image = process__begin_image(notification.who.pid);
	}

	if (notification.kind == NOTIFICATION_EXECED &&
	    (was_python || config.scope == SCOPE_TREE)) {
		argv.cut = size > MAX_TEXT;
		argv.size = argv.cut ? MAX_TEXT : size;
		text__send(&notification.who, &argv, 0, TEXT_ARGV);
	}
	record.head.ts = bpf_ktime_get_ns();
	record.head.who = notification.who;
	report(&record.head, sizeof(record), was_python);
	notification__send(&notification);
	return 0;
}

/* For a victim that was not itself asking for memory. Inlined, it would add to the deepest stack.
 */
static __noinline void report_if_oom(const struct who *who)
{
	struct crash_record record = crash__oom_record();

	record.head.who = *who;
	if (crash__is_oom_victim())
		crash__report(&record);
}

SEC("raw_tp/sched_process_exit")
int on_exit(void *ctx)
{
	struct task_struct *task = current;
	struct signal_struct *signal = task->signal;
	bool all_leaving = signal->flags & SIGNAL_GROUP_EXIT;
	struct exit_record record = { .head.kind = RECORD_EXIT };
	struct notification notification = { .kind = NOTIFICATION_EXITED };
	__u32 pid = task__pid(task);
	bool python;

	if (pid == config.tracer_pid && all_leaving)
		tracer_away = true;
	if (stopped)
		return 0;
	end_thread(task->pid);
	if (!process__current(&notification.who))
		return 0;
	python = is_python(notification.who.image);

	/* Threads that exit together can each see none left, but only one can delete. */
	record.head.detail = !signal->live.counter && !bpf_map_delete_elem(&processes, &pid);
	if (python && record.head.detail)
		report_if_oom(&notification.who);
	record.head.ts = bpf_ktime_get_ns();
	record.head.who = notification.who;
	record.wait_status = all_leaving ? signal->group_exit_code : task->exit_code;
	report(&record.head, sizeof(record), python);

	if (record.head.detail) {
		notification__send(&notification);
	} else if (python && task->group_leader->flags & PF_EXITING && !all_leaving &&
		   !signal->group_exec_task) {
		notification.kind = NOTIFICATION_THREAD_EXITED;
		notification__send(&notification);
	}
	return 0;
}
