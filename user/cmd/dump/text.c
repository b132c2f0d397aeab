// SPDX-License-Identifier: MIT
/* The threads and tasks of one process, with each stack once. */
#include "base/units.h"
#include "cmd/dump/lookalikes.h"
#include "cmd/dump/result.h"
#include "cmd/dump/words.h"
#include "proc/thread.h"

/* As in a traceback, a frame is shown this often in a row, and then counted. */
#define MAX_REPEATS 3
/* Lines for those of one stack that differ in what they do. */
#define MAX_HEADINGS 6

#define OUTER_MISSING "outer frames are missing: the stack is too deep, or damaged"
#define INNER_MISSING "inner frames are missing: the stack kept moving while it was read"

/* How threads, tasks or greenlets are shown. */
struct subject {
	const char *one, *several;
	void (*put_name)(struct output *out, const void *member);
	void (*put_state)(struct output *out, const void *context, const void *member);
	void (*put_relations)(struct output *out, const void *context, const member_list *members);
	const void *context;
};

static void put_note(struct output *out, const char *note)
{
	strbuf__puts(&out->buf, "    ");
	output__put(out, COLOR_YELLOW, note);
	strbuf__putc(&out->buf, '\n');
}

static const argument_list *values_of(const struct source_frame *frame)
{
	return frame->locals.len ? &frame->locals : &frame->arguments;
}

static void put_frame(struct output *out, const struct source_frame *frame)
{
	strbuf__puts(&out->buf, "    ");
	words__put_frame(out, frame);
	vec__for_each(values_of(frame), value) {
		strbuf__puts(&out->buf, "\n        ");
		output__put(out, COLOR_CYAN, value->name);
		strbuf__puts(&out->buf, " = ");
		output__put(out, COLOR_NONE, value->value);
	}
	strbuf__putc(&out->buf, '\n');
}

static bool same_place(const struct source_frame *a, const struct source_frame *b)
{
	return a->function == b->function && a->file == b->file && a->line == b->line &&
	       !values_of(b)->len;
}

static void put_stack(struct output *out, const source_frame_list *stack)
{
	const struct source_frame *frames = stack->items;

	for (size_t first = 0, end; first < stack->len; first = end) {
		put_frame(out, &frames[first]);
		for (end = first + 1; end < stack->len && same_place(&frames[first], &frames[end]);
		     end++)
			if (end - first < MAX_REPEATS)
				put_frame(out, &frames[end]);
		if (end - first > MAX_REPEATS)
			strbuf__printf(&out->buf, "    ... and %zu more of the same\n",
				       end - first - MAX_REPEATS);
	}
}

static void put_heading(struct output *out, const struct subject *subject,
			const member_list *members, const char *state)
{
	if (members->len == 1)
		strbuf__printf(&out->buf, "  %s ", subject->one);
	else
		strbuf__printf(&out->buf, "  %s %s, ", units__count(members->len).text,
			       subject->several);
	members__put(members, out, subject->put_name);
	strbuf__printf(&out->buf, ": %s", state);
	if (subject->put_relations)
		subject->put_relations(out, subject->context, members);
	strbuf__putc(&out->buf, '\n');
}

static void put_headings(struct output *out, const struct subject *subject,
			 const member_list *members)
{
	scoped(lookalikes__free) struct lookalikes states = {};
	size_t start = out->buf.len, left = members->len;

	vec__for_each(members, member) {
		subject->put_state(out, subject->context, *member);
		lookalikes__add(&states, out, start, *member);
	}
	vec__for_each(&states.members, group) {
		if (group - states.members.items == MAX_HEADINGS)
			break;
		put_heading(out, subject, group, lookalikes__text(&states, group));
		left -= group->len;
	}
	if (left)
		strbuf__printf(&out->buf, "  ... and %s more with this stack; --json has each\n",
			       units__count(left).text);
}

static void put_groups(struct output *out, const struct subject *subject,
		       const struct lookalikes *stacks)
{
	vec__for_each(&stacks->members, group) {
		strbuf__putc(&out->buf, '\n');
		put_headings(out, subject, group);
		strbuf__puts(&out->buf, lookalikes__text(stacks, group));
		output__commit(out);
	}
}

static void put_thread_name(struct output *out, const void *waiter)
{
	words__put_thread(out, ((const struct waiter *)waiter)->thread);
}

static void put_thread_state(struct output *out, const void *hang, const void *waiter)
{
	const struct thread_snapshot *thread = ((const struct waiter *)waiter)->thread;

	strbuf__puts(&out->buf, thread__state_name(thread->state));
	if (thread->holds_gil)
		output__put(out, COLOR_GREEN, ", holds the GIL");
	if (thread->task) {
		strbuf__puts(&out->buf, ", in task ");
		output__put(out, COLOR_BOLD, thread->task);
	}
	if (thread->blocker.kind) {
		strbuf__puts(&out->buf, ", ");
		words__put_wait(out, hang, waiter);
	}
}

static void put_thread_stack(struct output *out, const struct thread_snapshot *thread)
{
	if (thread->extent == STACK_INNER)
		put_note(out, OUTER_MISSING);
	put_stack(out, &thread->stack);
	if (thread->extent == STACK_OUTER)
		put_note(out, INNER_MISSING);
	if (thread->extent == STACK_WHOLE && !thread->stack.len)
		put_note(out, "no Python frame");
	if (thread->no_native) {
		scoped(strbuf__free) struct strbuf note = {};

		strbuf__printf(&note, "native frames are missing: %s", thread->no_native);
		put_note(out, note.data);
	}
}

static void put_threads(struct output *out, const struct process_snapshot *snapshot,
			const struct hang *hang)
{
	struct subject subject = { "Thread",	     "threads", put_thread_name,
				   put_thread_state, NULL,	hang };
	scoped(lookalikes__free) struct lookalikes stacks = {};
	size_t start = out->buf.len, others = 0;

	vec__for_each(&snapshot->threads, thread) {
		if (!thread->runs_python && !thread->stack.len) {
			others++;
			continue;
		}
		put_thread_stack(out, thread);
		lookalikes__add(&stacks, out, start,
				hang__waiter(hang, snapshot->process->pid, thread->tid));
	}
	put_groups(out, &subject, &stacks);
	if (others)
		strbuf__printf(&out->buf, "\n  %zu %s no Python\n", others,
			       others == 1 ? "thread runs" : "threads run");
}

static void put_task_state(struct output *out, const void *list, const void *member)
{
	const struct task_snapshot *task = member;

	strbuf__puts(&out->buf, task->state);
	if (task->awaits) {
		strbuf__puts(&out->buf, ", ");
		words__put_await(out, task);
	}
}

static void put_awaiters(struct output *out, const void *context, const member_list *members)
{
	scoped(vec__release) member_list awaiters = {};
	scoped(hashmap__drop) struct hashmap seen = {};
	const struct task_list *list = context;

	vec__for_each(members, member)
		vec__for_each(&((const struct task_snapshot *)*member)->awaited_by, index)
			if (!hashmap__slot(&seen, *index)->value++)
				vec__push(&awaiters, &list->all.items[*index]);
	if (awaiters.len)
		strbuf__puts(&out->buf, "; awaited by ");
	members__put(&awaiters, out, words__put_task);
}

static void put_tasks(struct output *out, const struct task_list *list, bool greenlets)
{
	struct subject subject = { greenlets ? "Greenlet" : "Task",
				   greenlets ? "greenlets" : "tasks",
				   words__put_task,
				   put_task_state,
				   put_awaiters,
				   list };
	scoped(lookalikes__free) struct lookalikes stacks = {};
	size_t start = out->buf.len;

	vec__for_each(&list->all, task) {
		if (task->is_greenlet != greenlets)
			continue;
		if (task->is_cut)
			put_note(out, OUTER_MISSING);
		put_stack(out, &task->stack);
		lookalikes__add(&stacks, out, start, task);
	}
	put_groups(out, &subject, &stacks);
}

void dumped_process__put_text(const struct dumped_process *process, const struct hang *hang,
			      struct output *out)
{
	const struct py_process *python = &process->entry->process;
	scoped(strbuf__free) struct strbuf command = {};

	census_entry__put_command(process->entry, &command);
	strbuf__printf(&out->buf, "Process %u, Python %s: ", python->pid,
		       python->interpreter->plan->version.text);
	output__put(out, COLOR_BOLD, strbuf__str(&command));
	strbuf__putc(&out->buf, '\n');

	put_threads(out, &process->snapshot, hang);
	put_tasks(out, &process->tasks, false);
	put_tasks(out, &process->tasks, true);
	vec__for_each(&process->tasks.notes, note) {
		strbuf__putc(&out->buf, '\n');
		put_note(out, *note);
	}
}
