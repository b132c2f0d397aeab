// SPDX-License-Identifier: MIT
#include "python/dump/task_list.h"

#include <inttypes.h>

#include "python/dump/frame_reader.h"
#include "python/dump/greenlets.h"
#include "python/dump/tasks.h"
#include "python/live/asyncio.h"

#define MAX_ATTEMPTS  8
#define DIGEST_FACTOR UINT64_C(0x9e3779b97f4a7c15)

struct task_reading {
	struct task_list *list;
	struct remote remote;
	struct frame_reader reader;
	py_thread_list states;
	raw_frame_list frames;
};

static void task_reading__free(struct task_reading *reading)
{
	frame_reader__free(&reading->reader);
	vec__free(&reading->frames);
	vec__free(&reading->states);
	remote__close(&reading->remote);
}

/* A task's name, or that of any other object's type, without its module. */
static const char *name_of(struct task_reading *reading, u64 object)
{
	scoped(strbuf__free) struct strbuf name = {};
	struct remote *remote = &reading->remote;
	const char *dot = NULL;

	if (!task__coroutine(remote, object) || !task__put_name(remote, object, &name)) {
		object__put_type_name(remote, object, &name);
		dot = strrchr(strbuf__str(&name), '.');
	}
	return intern__text(&reading->list->strings, dot ? dot + 1 : name.data);
}

/* Where a task is, as the pages at hand have it. Its frames are then those of the reading. */
struct position {
	u64 frame, future;
	u64 digest; /* of the frames */
	u64 is_forsaken;
};

static struct position locate(struct task_reading *reading, u64 task)
{
	struct remote *remote = &reading->remote;
	struct position at = {};

	remote__renew_budget(remote);
	reading->frames.len = 0;
	if (!task__is_alive(remote, task))
		return at;
	at.frame = frames__of_generator(remote, task__coroutine(remote, task));
	at.future = task__future(remote, task);
	frames__walk_awaits(remote, at.frame, &reading->frames);
	vec__for_each(&reading->frames, frame)
		at.digest =
			(at.digest + frame->address + frame->code + frame->offset) * DIGEST_FACTOR;
	at.is_forsaken = future__is_only_in(remote, at.future, &reading->frames);
	return at;
}

/* Pages that were read at different times fit together only if two readings agree. */
static struct position settle(struct task_reading *reading, u64 task, struct position before)
{
	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		struct position at = locate(reading, task);

		if (!memcmp(&at, &before, sizeof(at)))
			return at;
		before = at;
		remote__refresh(&reading->remote);
		reading->reader.generation++;
	}
	reading->frames.len = 0;
	return (struct position){ .frame = before.frame };
}

static void add_task(struct task_reading *reading, u64 address, struct position before)
{
	struct position at = settle(reading, address, before);
	struct task_snapshot task = { .address = address };
	struct remote *remote = &reading->remote;

	if (!at.frame && !at.future)
		return;
	vec__for_each(&reading->frames, each)
		vec__push(&task.stack, frame_reader__read(&reading->reader, each));
	task.name = name_of(reading, address);
	task.state = at.frame && !task.stack.len ? "running" : "ready";
	if (future__has_callbacks(remote, at.future)) {
		task.state = "suspended";
		task.future = at.future;
		task.awaits = name_of(reading, at.future);
		task.awaits_task = task__coroutine(remote, at.future);
		task.is_forsaken = at.is_forsaken;
	}
	vec__push(&reading->list->all, task);
}

static void add_note(struct task_reading *reading, const char *note)
{
	if (note)
		vec__push(&reading->list->notes, note);
}

static void add_tasks(struct task_reading *reading)
{
	scoped(vec__release) VEC(struct position) before = {};
	scoped(hashmap__drop) struct hashmap seen = {};
	scoped(vec__release) object_list found = {};

	add_note(reading, tasks__find(&reading->remote, &reading->states, &found));
	vec__for_each(&found, task)
		vec__push(&before, locate(reading, *task));
	remote__refresh(&reading->remote);
	for (size_t i = 0; i < before.len; i++)
		if (!hashmap__slot(&seen, found.items[i])->value++)
			add_task(reading, found.items[i], before.items[i]);
}

typedef VEC(size_t) index_list;

static void link_tasks(struct task_reading *reading)
{
	scoped(hashmap__free_all) struct hashmap waiters = {}; /* index_list, by future */
	struct task_list *list = reading->list;

	for (size_t i = 0; i < list->all.len; i++) {
		index_list *fellows =
			hashmap__object(&waiters, list->all.items[i].future, sizeof(*fellows));

		vec__push(fellows, i);
	}
	vec__for_each(&list->all, task) {
		scoped(vec__release) object_list futures = {};

		remote__renew_budget(&reading->remote);
		future__find_dependents(&reading->remote, task->address, &futures);
		vec__for_each(&futures, future) {
			const index_list *direct = hashmap__get(&waiters, *future);

			for (size_t i = 0; direct && i < direct->len; i++)
				vec__push(&task->awaited_by, direct->items[i]);
		}
	}
	hashmap__for_each(&waiters, entry)
		vec__free((index_list *)entry->pointer);
}

static void add_greenlet(struct task_reading *reading, u64 address)
{
	struct task_snapshot greenlet = { address, true, .state = "suspended" };
	scoped(strbuf__free) struct strbuf name = {};
	struct remote *remote = &reading->remote;

	reading->frames.len = 0;
	greenlet.is_cut =
		!frames__walk_from(remote, greenlet__frame(remote, address), &reading->frames);
	if (!reading->frames.len)
		return;
	for (size_t i = reading->frames.len; i--;)
		vec__push(&greenlet.stack,
			  frame_reader__read(&reading->reader, &reading->frames.items[i]));
	if (!string__put(remote, object__attribute(remote, address, "name"), &name))
		strbuf__printf(&name, "%s-0x%" PRIx64, name_of(reading, address), address);
	greenlet.name = intern__text(&reading->list->strings, name.data);
	vec__push(&reading->list->all, greenlet);
}

static void add_greenlets(struct task_reading *reading)
{
	scoped(vec__release) object_list found = {};

	remote__renew_budget(&reading->remote);
	add_note(reading, greenlets__find(&reading->remote, &reading->states, &found));
	remote__refresh(&reading->remote);
	vec__for_each(&found, address) {
		remote__renew_budget(&reading->remote);
		add_greenlet(reading, *address);
	}
}

/* Task-9 comes before Task-10. */
static int compare_names(const void *left, const void *right)
{
	const struct task_snapshot *a = left, *b = right;

	return strverscmp(a->name, b->name) ?: COMPARE(a->address, b->address);
}

int task_list__take(struct task_list *list, const struct py_process *process)
{
	scoped(task_reading__free) struct task_reading reading = {
		list, remote__open_for_all(process),
		.reader = { &reading.remote, &list->strings, .details = list->details }
	};
	int err = threads__list(&reading.remote, &reading.states);

	if (err)
		return err;
	add_tasks(&reading);
	vec__sort(&list->all, compare_names);
	link_tasks(&reading);
	add_greenlets(&reading);
	return remote__check(&reading.remote);
}

void task_list__free(struct task_list *list)
{
	vec__for_each(&list->all, task) {
		source_frames__free(&task->stack);
		vec__free(&task->awaited_by);
	}
	vec__free(&list->all);
	vec__free(&list->notes);
	intern__free(&list->strings);
}
