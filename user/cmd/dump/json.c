// SPDX-License-Identifier: MIT
#include "base/json.h"

#include "base/error.h"
#include "cmd/dump/result.h"
#include "cmd/dump/words.h"
#include "proc/thread.h"

static void put_values(struct json *json, const char *key, const argument_list *values)
{
	json__open_object(json, key);
	vec__for_each(values, value)
		json__string(json, value->name, value->value);
	json__close_object(json);
}

static void put_stack(struct json *json, const source_frame_list *stack, bool with_locals)
{
	json__open_array(json, "stack");
	vec__for_each(stack, frame) {
		json__open_object(json, NULL);
		json__string(json, "function", frame->function);
		json__string(json, "file", frame->file);
		json__uint(json, "line", frame->line);
		json__string(json, "kind", frame->kind);
		if (frame->arguments.len)
			put_values(json, "args", &frame->arguments);
		if (with_locals && frame->raw.code)
			put_values(json, "locals", &frame->locals);
		json__close_object(json);
	}
	json__close_array(json);
}

static void put_id(struct json *json, const char *key, u32 id)
{
	if (id)
		json__uint(json, key, id);
	else
		json__raw(json, key, "null");
}

static void put_blocker(struct json *json, const struct hang *hang, const struct blocker *blocker)
{
	const struct waiter *holder = hang__waiter(hang, blocker->holder_pid, blocker->holder_tid);

	if (!blocker->kind) {
		json__raw(json, "waits_for", "null");
		return;
	}
	json__open_object(json, "waits_for");
	json__string(json, "kind", blocker__key(blocker));
	json__string(json, "name",
		     blocker->kind == BLOCKER_THREAD && holder ? holder->thread->name
							       : blocker->name);
	put_id(json, "holder_tid", blocker->holder_tid);
	put_id(json, "holder_pid", blocker->holder_pid);
	if (blocker->orphaned)
		json__bool(json, "orphaned", true);
	if (blocker->forked_from)
		json__uint(json, "forked_from", blocker->forked_from);
	json__close_object(json);
}

static void put_thread(struct output *out, const struct hang *hang,
		       const struct process_snapshot *process, const struct thread_snapshot *thread)
{
	struct json json = json__open_line(&out->buf, "thread");

	json__uint(&json, "pid", process->process->pid);
	json__uint(&json, "tid", thread->tid);
	json__string(&json, "name", thread->name);
	json__known(&json, "task", thread->task);
	json__string(&json, "state", thread__state_name(thread->state));
	json__bool(&json, "holds_gil", thread->holds_gil);
	put_stack(&json, &thread->stack, process->details.locals);
	if (thread->extent != STACK_WHOLE)
		json__string(&json, "missing", thread->extent == STACK_INNER ? "outer" : "inner");
	put_blocker(&json, hang, &thread->blocker);
	json__known(&json, "no_native", thread->no_native);
	json__close_line(&json);
}

static void put_task(struct output *out, const struct dumped_process *process,
		     const struct task_snapshot *task)
{
	struct json json = json__open_line(&out->buf, "task");

	json__uint(&json, "pid", process->entry->process.pid);
	json__string(&json, "name", task->name);
	json__string(&json, "kind", task->is_greenlet ? "greenlet" : "asyncio");
	json__string(&json, "state", task->state);
	put_stack(&json, &task->stack, process->tasks.details.locals);
	if (task->is_cut)
		json__string(&json, "missing", "outer");
	json__string(&json, "awaits", task->awaits);
	if (task->is_forsaken)
		json__bool(&json, "orphaned", true);
	json__open_array(&json, "awaited_by");
	vec__for_each(&task->awaited_by, index)
		json__string(&json, NULL, process->tasks.all.items[*index].name);
	json__close_array(&json);
	json__close_line(&json);
}

static void put_deadlock(struct output *out, const waiter_list *deadlock)
{
	struct json json = json__open_line(&out->buf, "deadlock");

	json__uint(&json, "pid", deadlock->items[0]->pid);
	json__open_array(&json, "tids");
	vec__for_each(deadlock, waiter)
		json__uint(&json, NULL, (*waiter)->thread->tid);
	json__close_array(&json);
	json__open_array(&json, "pids");
	vec__for_each(deadlock, waiter)
		json__uint(&json, NULL, (*waiter)->pid);
	json__close_array(&json);
	json__close_line(&json);
}

void dump_result__put_json(const struct dump_result *result, struct output *out)
{
	vec__for_each(&result->hang.deadlocks, deadlock)
		put_deadlock(out, deadlock);
	vec__for_each(&result->processes, each) {
		const struct dumped_process *process = *each;

		vec__for_each(&process->snapshot.threads, thread) {
			put_thread(out, &result->hang, &process->snapshot, thread);
			output__commit(out);
		}
		vec__for_each(&process->tasks.all, task) {
			put_task(out, process, task);
			output__commit(out);
		}
		vec__for_each(&process->tasks.notes, note)
			notify("process %u: %s", process->entry->process.pid, *note);
	}
}
