// SPDX-License-Identifier: MIT
/* What comes first: the deadlocks, and then the waits that are not those of an idle program. */
#include <ctype.h>

#include "base/text.h"
#include "base/units.h"
#include "cmd/dump/lookalikes.h"
#include "cmd/dump/result.h"
#include "cmd/dump/words.h"

#define MAX_FINDINGS 8

/* The likelier a cause of a hang, the earlier. */
enum rank {
	RANK_LOCK,
	RANK_LIBRARY,
	RANK_PEER,
	RANK_NONE,
};

static void put_place(struct output *out, const source_frame_list *stack)
{
	const struct source_frame *own = NULL, *python = NULL;

	vec__for_each(stack, frame) {
		own = frame->is_own ? frame : own;
		python = frame->raw.code ? frame : python;
	}
	if (!python)
		return;
	strbuf__puts(&out->buf, "    in ");
	words__put_frame(out, own ?: python);
	strbuf__putc(&out->buf, '\n');
}

static bool is_third_party(const struct source_frame *frame)
{
	const char *name = basename(frame->file);

	return !strcmp(frame->kind, "native") && *frame->file == '/' &&
	       !strstr(frame->file, "/lib-dynload/") && !text__starts_with(name, "libc.") &&
	       !text__starts_with(name, "libc-") && !text__starts_with(name, "libpthread") &&
	       !text__starts_with(name, "ld-");
}

/* The innermost frame of a C library that the innermost Python frame has called. */
static const struct source_frame *library_frame(const struct thread_snapshot *thread)
{
	const struct source_frame *found = NULL;
	bool has_python = false;

	vec__for_each(&thread->stack, frame) {
		has_python |= frame->raw.code;
		if (frame->raw.code || (has_python && is_third_party(frame)))
			found = frame->raw.code ? NULL : frame;
	}
	return found;
}

/* The idle workers of a pool queue up for the lock behind which one of them reads. */
static bool awaits_work(const struct thread_snapshot *thread)
{
	vec__for_each(&thread->stack, frame)
		if (text__starts_with(frame->function, "multiprocessing.queues.") &&
		    text__ends_with(frame->function, ".get"))
			return true;
	return false;
}

static bool holder_sleeps(const struct hang *hang, const struct blocker *blocker)
{
	const struct waiter *holder = hang__waiter(hang, blocker->holder_pid, blocker->holder_tid);

	return holder && holder->thread->holds_gil && holder->thread->state != 'R' &&
	       holder->thread->blocker.kind != BLOCKER_GIL;
}

static enum rank rank_of(const struct hang *hang, const struct thread_snapshot *thread)
{
	const struct blocker *blocker = &thread->blocker;

	if (awaits_work(thread))
		return RANK_NONE;
	if (blocker->kind == BLOCKER_LOCK || blocker->kind == BLOCKER_FILE_LOCK ||
	    (blocker->kind == BLOCKER_PIPE && blocker->writes) ||
	    (blocker->kind == BLOCKER_GIL && holder_sleeps(hang, blocker)))
		return RANK_LOCK;
	if (library_frame(thread))
		return RANK_LIBRARY;
	return thread->runs_python && (blocker->kind == BLOCKER_SOCKET || thread->state == 'D')
		       ? RANK_PEER
		       : RANK_NONE;
}

static void put_doing(struct output *out, const struct hang *hang, const struct waiter *waiter)
{
	const struct source_frame *library = library_frame(waiter->thread);

	if (library) {
		strbuf__puts(&out->buf, "is inside ");
		words__put_frame(out, library);
		strbuf__puts(&out->buf, ", and ");
	}
	if (waiter->thread->blocker.kind)
		words__put_wait(out, hang, waiter);
	else
		strbuf__puts(&out->buf, waiter->thread->state == 'R' ? "runs" : "does not run");
	strbuf__putc(&out->buf, '\n');
	put_place(out, &waiter->thread->stack);
}

static void put_waiter(struct output *out, const void *member)
{
	const struct waiter *waiter = member;

	words__put_thread(out, waiter->thread);
	strbuf__printf(&out->buf, " of process %u", waiter->pid);
}

/* Returns how many findings there is still room for. */
static size_t put_groups(struct output *out, const struct lookalikes *groups, const char *noun,
			 void (*put)(struct output *, const void *), size_t room)
{
	vec__for_each(&groups->members, group) {
		if (!room)
			break;
		room--;
		if (group->len == 1)
			strbuf__printf(&out->buf, "  %c%s ", toupper(*noun), noun + 1);
		else
			strbuf__printf(&out->buf, "  Each of %s %ss, ",
				       units__count(group->len).text, noun);
		members__put(group, out, put);
		strbuf__printf(&out->buf, "%s %s", group->len == 1 ? "" : ",",
			       lookalikes__text(groups, group));
	}
	return room;
}

static void put_deadlock(struct output *out, const struct hang *hang, const waiter_list *deadlock)
{
	scoped(lookalikes__free) struct lookalikes groups = {};
	size_t start;

	output__put(out, COLOR_RED, "Deadlock:");
	strbuf__putc(&out->buf, '\n');
	start = out->buf.len;
	vec__for_each(deadlock, waiter) {
		put_doing(out, hang, *waiter);
		lookalikes__add(&groups, out, start, *waiter);
	}
	put_groups(out, &groups, "thread", put_waiter, SIZE_MAX);
	strbuf__putc(&out->buf, '\n');
}

static void gather_threads(struct output *out, const struct dump_result *result, enum rank rank,
			   struct lookalikes *groups)
{
	size_t start = out->buf.len;

	vec__for_each(&result->hang.graph.nodes, node) {
		const struct waiter *waiter = (*node)->data;

		/* Of other processes, only a writer tells of those that are being dumped. */
		if (!waiter || waiter->is_deadlocked ||
		    rank_of(&result->hang, waiter->thread) != rank ||
		    (!waiter->process && rank != RANK_LOCK))
			continue;
		put_doing(out, &result->hang, waiter);
		lookalikes__add(groups, out, start, waiter);
	}
}

/* A library's own futures are those of sleeps, sockets and queues, which its code will set. */
static bool is_suspect(const struct task_snapshot *task, bool forsaken)
{
	if (forsaken || task->is_forsaken)
		return forsaken && task->is_forsaken;
	return task->awaits && !strcmp(task->awaits, "Future") && task->stack.len &&
	       vec__last(&task->stack)->is_own;
}

static void gather_tasks(struct output *out, const struct dump_result *result, bool forsaken,
			 struct lookalikes *groups)
{
	size_t start = out->buf.len;

	vec__for_each(&result->processes, process) {
		vec__for_each(&(*process)->tasks.all, task) {
			if (!is_suspect(task, forsaken))
				continue;
			strbuf__printf(&out->buf, "of process %u ", (*process)->entry->process.pid);
			words__put_await(out, task);
			strbuf__putc(&out->buf, '\n');
			put_place(out, &task->stack);
			lookalikes__add(groups, out, start, task);
		}
	}
}

static void put_waits(struct output *out, const struct dump_result *result)
{
	scoped(lookalikes__free) struct lookalikes locks = {}, tasks = {}, others = {};
	size_t room = MAX_FINDINGS, count;

	gather_threads(out, result, RANK_LOCK, &locks);
	gather_tasks(out, result, true, &tasks);
	gather_tasks(out, result, false, &tasks);
	gather_threads(out, result, RANK_LIBRARY, &others);
	gather_threads(out, result, RANK_PEER, &others);
	count = locks.members.len + tasks.members.len + others.members.len;
	if (!count)
		return;
	output__put(out, COLOR_YELLOW, "Waiting:");
	strbuf__putc(&out->buf, '\n');
	room = put_groups(out, &locks, "thread", put_waiter, room);
	room = put_groups(out, &tasks, "task", words__put_task, room);
	put_groups(out, &others, "thread", put_waiter, room);
	if (count > MAX_FINDINGS)
		strbuf__printf(&out->buf, "  ... and %zu more, below\n", count - MAX_FINDINGS);
	strbuf__putc(&out->buf, '\n');
}

void dump_result__put_findings(const struct dump_result *result, struct output *out)
{
	vec__for_each(&result->hang.deadlocks, deadlock)
		put_deadlock(out, &result->hang, deadlock);
	put_waits(out, result);
}
