// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Forks, execs and exits: which processes are followed, and when their state is freed. */
#include "lib/emit.h"
#include "lib/process.h"
#include "lib/shadow.h"
#include "lib/text.h"

static __always_inline bool is_python(__u32 image)
{
	return bpf_map_lookup_elem(&images, &image);
}

/* The lives of other programs matter in a tree of processes, but not on a whole machine. */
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
	if (config.exact)
		shadow__abandon(thread);
	if (thread->lost)
		emit__losses(thread, bpf_ktime_get_ns());
	bpf_map_delete_elem(&threads, &id);
}

/* The child runs the same interpreter at the same addresses, and a bridge is up for it. */
static __always_inline void inherit_image(__u32 parent, __u32 child)
{
	struct image *known = bpf_map_lookup_elem(&images, &parent);
	struct image copy;

	if (!known)
		return;
	copy = *known;
	copy.lanes = LANE_OWN | LANE_BRIDGE;
	copy.gaps = 0;
	copy.forked = true;
	if (bpf_map_update_elem(&images, &child, &copy, BPF_ANY))
		count(COUNT_PROCESSES_FULL);
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(on_fork, struct task_struct *parent, struct task_struct *child)
{
	struct fork_record record = { .head.kind = RECORD_FORK };
	struct who *who = &record.head.who;
	bool new_process = child->tgid != parent->tgid;
	struct notice notice = {};

	if (stopped)
		return 0;
	record.child.pid = task__pid(child);
	record.child.tid = task__tid(child);
	record.head.detail = child->mm == parent->mm;

	/* User space may have added a process just as it exited, and this one has its pid. */
	if (new_process)
		bpf_map_delete_elem(&processes, &record.child.pid);
	if (!process__current(who))
		return 0;

	if (!new_process) {
		record.child.image = who->image;
	} else {
		if (config.follow)
			record.child.image = process__begin_image(record.child.pid);
		if (record.child.image && !record.head.detail)
			inherit_image(who->image, record.child.image);
		notice.kind = record.head.detail ? NOTICE_VFORKED : NOTICE_FORKED;
		notice.who = record.child;
		notice.related = who->image;
		if (config.scope == SCOPE_TREE || is_python(who->image))
			notice__send(&notice);
	}
	record.head.ts = bpf_ktime_get_ns();
	report(&record.head, sizeof(record), is_python(who->image));
	return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task, int old_id)
{
	struct exec_record record = { .head.kind = RECORD_EXEC };
	struct notice notice = { .kind = NOTICE_EXECED };
	struct text argv = { .data = task->mm->arg_start };
	__u64 size = task->mm->arg_end - argv.data;
	bool was_python;

	if (stopped || !process__current(&notice.who))
		return 0;
	end_thread(old_id);
	end_thread(task->pid);
	record.old_image = notice.who.image;
	notice.related = notice.who.image;
	was_python = is_python(record.old_image);

	if (config.scope == SCOPE_CGROUP && !process__in_scope(notice.who.pid)) {
		bpf_map_delete_elem(&processes, &notice.who.pid);
		notice.kind = NOTICE_EXITED;
	} else {
		notice.who.image = process__begin_image(notice.who.pid);
	}

	if (notice.kind == NOTICE_EXECED && (was_python || config.scope == SCOPE_TREE)) {
		argv.cut = size > MAX_TEXT;
		argv.size = argv.cut ? MAX_TEXT : size;
		text__send(&notice.who, &argv, 0, TEXT_ARGV);
	}
	record.head.ts = bpf_ktime_get_ns();
	record.head.who = notice.who;
	report(&record.head, sizeof(record), was_python);
	notice__send(&notice);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_exit, struct task_struct *task)
{
	struct signal_struct *signal = task->signal;
	bool all_leaving = signal->flags & SIGNAL_GROUP_EXIT;
	struct exit_record record = { .head.kind = RECORD_EXIT };
	struct notice notice = { .kind = NOTICE_EXITED };
	__u32 pid = task__pid(task);
	bool python;

	if (pid == config.tracer_pid && all_leaving)
		tracer_away = true;
	if (stopped)
		return 0;
	end_thread(task->pid);
	if (!process__current(&notice.who))
		return 0;
	python = is_python(notice.who.image);

	/* Threads that exit together can each see none left, but only one can delete. */
	record.head.detail = !signal->live.counter && !bpf_map_delete_elem(&processes, &pid);
	record.head.ts = bpf_ktime_get_ns();
	record.head.who = notice.who;
	record.wait_status = all_leaving ? signal->group_exit_code : task->exit_code;
	report(&record.head, sizeof(record), python);

	if (record.head.detail) {
		notice__send(&notice);
	} else if (python && task->pid == task->tgid && !all_leaving && !signal->group_exec_task) {
		notice.kind = NOTICE_LEADER_EXITED;
		notice__send(&notice);
	}
	return 0;
}
