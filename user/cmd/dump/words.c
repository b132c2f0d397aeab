// SPDX-License-Identifier: MIT
#include "cmd/dump/words.h"

#include "proc/proc.h"

static const struct {
	const char *key;
	const char *words;  /* before its name */
	const char *holder; /* before the thread or process, where one can be known */
} kinds[NR_BLOCKER_KINDS] = {
	[BLOCKER_LOCK] = { "lock", "waits for lock", ", held by " },
	[BLOCKER_FILE_LOCK] = { "file_lock", "waits for the file lock on", ", held by " },
	[BLOCKER_GIL] = { "gil", "waits for the GIL", ", held by " },
	[BLOCKER_THREAD] = { "thread", "joins", " " },
	[BLOCKER_CHILD] = { "child", "waits for a child", ", " },
	[BLOCKER_PIPE] = { "pipe", "waits to read from", ", written by " },
	[BLOCKER_SOCKET] = { "socket", "waits to receive from", ", whose other end is in " },
	[BLOCKER_ACCEPT] = { "accept", "waits for a connection" },
	[BLOCKER_FILE] = { "file", "waits to read from" },
	[BLOCKER_CONDITION] = { "condition", "waits on" },
	[BLOCKER_FUTEX] = { "futex", "waits on a futex" },
	[BLOCKER_POLL] = { "poll", "polls for events" },
	[BLOCKER_SLEEP] = { "sleep", "waits for a timer" },
	[BLOCKER_SIGNAL] = { "signal", "waits for a signal" },
	[BLOCKER_SYSCALL] = { "syscall", "waits in" },
}, writing[NR_BLOCKER_KINDS] = {
	[BLOCKER_PIPE] = { NULL, "waits to write to the full", ", read by " },
	[BLOCKER_SOCKET] = { NULL, "waits to send to", ", whose other end is in " },
	[BLOCKER_FILE] = { NULL, "waits to write to" },
};

const char *blocker__key(const struct blocker *blocker)
{
	return kinds[blocker->kind].key;
}

static void put_name(struct output *out, const char *name)
{
	strbuf__putc(&out->buf, '"');
	output__put(out, COLOR_BOLD, name);
	strbuf__putc(&out->buf, '"');
}

void words__put_task(struct output *out, const void *task)
{
	put_name(out, ((const struct task_snapshot *)task)->name);
}

void words__put_thread(struct output *out, const struct thread_snapshot *thread)
{
	strbuf__printf(&out->buf, "%u%s", thread->tid, thread->name ? " " : "");
	if (thread->name)
		put_name(out, thread->name);
}

static void put_process(struct output *out, u32 pid)
{
	scoped(strbuf__free) struct strbuf name = {};

	strbuf__printf(&out->buf, "process %u", pid);
	if (proc__read(pid, "comm", &name) || !name.len)
		return;
	strbuf__truncate(&name, name.len - 1);
	strbuf__puts(&out->buf, " (");
	output__put(out, COLOR_NONE, name.data);
	strbuf__putc(&out->buf, ')');
}

static void put_holder(struct output *out, const struct hang *hang, const struct waiter *waiter)
{
	const struct blocker *blocker = &waiter->thread->blocker;
	const struct waiter *holder = hang__waiter(hang, blocker->holder_pid, blocker->holder_tid);
	bool is_thread = blocker->kind == BLOCKER_LOCK || blocker->kind == BLOCKER_GIL ||
			 blocker->kind == BLOCKER_THREAD;

	if (is_thread && holder == waiter) {
		strbuf__puts(&out->buf, "itself");
	} else if (is_thread && holder) {
		strbuf__puts(&out->buf, "thread ");
		words__put_thread(out, holder->thread);
		if (holder->pid != waiter->pid)
			strbuf__printf(&out->buf, " of process %u", holder->pid);
	} else if (is_thread) {
		strbuf__printf(&out->buf, "thread %u", blocker->holder_tid);
	} else if (blocker->holder_pid == waiter->pid) {
		strbuf__puts(&out->buf, "its own process");
	} else {
		put_process(out, blocker->holder_pid);
	}
	if (holder && (holder->thread->state == 'T' || holder->thread->state == 't'))
		strbuf__puts(&out->buf, ", which is stopped");
}

static void put_no_holder(struct output *out, const struct blocker *blocker)
{
	if (blocker->forked_from)
		strbuf__printf(&out->buf, ", inherited across the fork from process %u",
			       blocker->forked_from);
	if (blocker->orphaned == ORPHANED_OWNER_GONE)
		strbuf__puts(&out->buf, ", held by a thread that no longer exists");
	else if (blocker->orphaned == ORPHANED_ALONE)
		strbuf__puts(&out->buf, ", with no other thread to release it");
	else if (blocker->kind == BLOCKER_LOCK || blocker->kind == BLOCKER_FILE_LOCK)
		strbuf__puts(&out->buf, ", holder not known");
	else if (blocker->kind == BLOCKER_THREAD)
		strbuf__puts(&out->buf, " a thread");
}

void words__put_wait(struct output *out, const struct hang *hang, const struct waiter *waiter)
{
	const struct blocker *blocker = &waiter->thread->blocker;
	typeof(*kinds) *kind = &(blocker->writes ? writing : kinds)[blocker->kind];

	strbuf__puts(&out->buf, kind->words);
	if (blocker->name) {
		strbuf__putc(&out->buf, ' ');
		output__put(out, COLOR_CYAN, blocker->name);
	}
	if (blocker->holder_pid) {
		strbuf__puts(&out->buf, kind->holder);
		put_holder(out, hang, waiter);
	} else {
		put_no_holder(out, blocker);
	}
	if (blocker->has_timeout)
		strbuf__puts(&out->buf, ", with a timeout");
}

void words__put_await(struct output *out, const struct task_snapshot *task)
{
	strbuf__puts(&out->buf, task->awaits_task ? "awaits task " : "awaits a ");
	if (task->awaits_task)
		put_name(out, task->awaits);
	else
		output__put(out, COLOR_NONE, task->awaits);
	if (task->is_forsaken)
		strbuf__puts(&out->buf, " that nothing else refers to, so nobody can set it");
}

void words__put_frame(struct output *out, const struct source_frame *frame)
{
	output__put(out, frame->raw.code ? COLOR_NONE : COLOR_CYAN, frame->function);
	if (!*frame->file)
		return;
	output__color_on(out, COLOR_DIM);
	strbuf__puts(&out->buf, " (");
	output__put(out, COLOR_NONE, frame->file);
	if (frame->line)
		strbuf__printf(&out->buf, ":%u", frame->line);
	strbuf__putc(&out->buf, ')');
	output__color_off(out, COLOR_DIM);
}
