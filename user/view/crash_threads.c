// SPDX-License-Identifier: MIT
#include "view/crash_threads.h"

#include "base/alloc.h"
#include "base/units.h"
#include "view/crash.h"
#include "view/jsonl.h"

#define MAX_NAMED 3

struct bystander {
	u32 pid, tid;
	stack_ref stack;
	char *name;
};

struct crash_threads {
	struct sink sink;
	const struct catalog *catalog;
	struct output *out;
	struct hashmap names; /* by tid */
	VEC(struct bystander) waiting;
};

static void put_json(struct crash_threads *view, const struct bystander *thread)
{
	struct json json = json__open_line(&view->out->buf, "thread");

	json__uint(&json, "pid", thread->pid);
	json__uint(&json, "tid", thread->tid);
	json__string(&json, "name", thread->name);
	jsonl__put_stack(&json, "stack", view->catalog, thread->stack);
	json__close_line(&json);
}

/* They have one stack. */
static void put_text(struct crash_threads *view, const struct bystander *threads, size_t count)
{
	struct output *out = view->out;

	strbuf__printf(&out->buf, "Process %u, thread%s", threads->pid, count > 1 ? "s" : "");
	for (size_t i = 0; i < MIN(count, MAX_NAMED); i++) {
		strbuf__printf(&out->buf, "%s %u", i ? "," : "", threads[i].tid);
		if (!threads[i].name)
			continue;
		strbuf__puts(&out->buf, " \"");
		output__put(out, COLOR_BOLD, threads[i].name);
		strbuf__putc(&out->buf, '"');
	}
	if (count > MAX_NAMED)
		strbuf__printf(&out->buf, " and %s more", units__count(count - MAX_NAMED).text);
	strbuf__puts(&out->buf, threads->stack ? ":\n" : ": no stack; the buffer was full\n");
	crash__put_stack(out, view->catalog, threads->stack);
}

static int compare(const void *left, const void *right)
{
	const struct bystander *a = left, *b = right;

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->stack, b->stack) ?: COMPARE(a->tid, b->tid);
}

/* Those of one process, or with a pid of 0 all. */
static int put_threads(struct crash_threads *view, u32 pid)
{
	struct bystander *all = view->waiting.items;
	size_t kept = 0;

	vec__sort(&view->waiting, compare);
	for (size_t first = 0, i = 0; i < view->waiting.len; i++) {
		bool is_due = !pid || all[i].pid == pid;

		if (is_due && view->out->json)
			put_json(view, &all[i]);
		if (i + 1 < view->waiting.len && all[i + 1].pid == all[i].pid &&
		    all[i + 1].stack == all[i].stack)
			continue;
		if (is_due && !view->out->json)
			put_text(view, &all[first], i + 1 - first);
		first = i + 1;
	}
	vec__for_each(&view->waiting, thread) {
		if (pid && thread->pid != pid)
			all[kept++] = *thread;
		else
			free(thread->name);
	}
	view->waiting.len = kept;
	return output__flush(view->out);
}

static int push(struct sink *sink, const struct event *event)
{
	struct crash_threads *view = container_of(sink, struct crash_threads, sink);
	bool is_name = event->kind == EVENT_NAME && event->name.owner == NAME_THREAD;
	int err = sink__push(sink->next, event);

	if (is_name || event->kind == EVENT_EXIT)
		free(hashmap__remove(&view->names, event->tid));
	if (is_name && event->name.name)
		hashmap__slot(&view->names, event->tid)->pointer = xstrdup(event->name.name);
	if (event->kind == EVENT_SAMPLE)
		vec__push(&view->waiting,
			  (struct bystander){ event->pid, event->tid, event->stack,
					      hashmap__remove(&view->names, event->tid) });
	if (event->kind == EVENT_EXIT && event->exit.last_thread)
		return err ?: put_threads(view, event->pid);
	return err ?: event->kind == EVENT_END ? put_threads(view, 0) : 0;
}

static void free_view(struct sink *sink)
{
	struct crash_threads *view = container_of(sink, struct crash_threads, sink);

	vec__for_each(&view->waiting, thread)
		free(thread->name);
	vec__free(&view->waiting);
	hashmap__free_all(&view->names);
	sink__free(sink->next);
	free(view);
}

struct sink *crash_threads__new(const struct catalog *catalog, struct output *out,
				struct sink *report)
{
	struct crash_threads *view = xnew(struct crash_threads);

	view->sink = (struct sink){ push, .free = free_view, .next = report };
	view->catalog = catalog;
	view->out = out;
	return &view->sink;
}
