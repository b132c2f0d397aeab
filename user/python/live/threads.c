// SPDX-License-Identifier: MIT
#include "python/live/threads.h"

#include "arch/arch.h"
#include "base/hashmap.h"
#include "musl.h"
#include "proc/proc.h"
#include "proc/thread.h"
#include "python/live/live.h"
#include "python/live/objects.h"

#define MAX_STATES 262144

struct lister {
	struct remote *remote;
	struct hashmap tids; /* from the process's namespace to the tracer's */
	struct hashmap seen; /* a list that changes while it is read may lead in a circle */
};

static void lister__free(struct lister *lister)
{
	hashmap__drop(&lister->tids);
	hashmap__drop(&lister->seen);
}

static int map_tids(struct lister *lister)
{
	scoped(vec__release) pid_list tids = {};
	u32 pid = lister->remote->pid;
	bool nested = thread__inner_id(pid, pid) != pid;
	int err = proc__threads(pid, &tids);

	vec__for_each(&tids, tid) {
		u32 inner = nested ? thread__inner_id(pid, *tid) : *tid;

		if (inner)
			hashmap__slot(&lister->tids, inner)->value = *tid;
	}
	return err;
}

static bool visit(struct lister *lister, u64 address)
{
	return address && lister->seen.len < MAX_STATES &&
	       !hashmap__slot(&lister->seen, address)->value++;
}

/*
 * Before 3.11 a thread state knows only its pthread_t, and early 3.11 keeps the parent's tid after
 * a fork. The C library's thread descriptor always has the right one.
 */
static u32 find_tid(struct lister *lister, u64 tstate, u64 pthread)
{
	static const u32 tid_offsets[] = { ARCH_TID_OFFSETS };
	struct remote *remote = lister->remote;
	u32 native_id = remote__u32(remote, tstate, remote->offsets->tstate_native_id);
	u32 tid = hashmap__value(&lister->tids, native_id);

	for (size_t i = 0; !tid && i < ARRAY_SIZE(tid_offsets); i++)
		tid = hashmap__value(&lister->tids, remote__u32(remote, pthread, tid_offsets[i]));
	return tid;
}

u64 interp__gil_holder(struct remote *remote, u64 interp)
{
	const struct py_layout *layout = remote->layout;
	u64 gil = remote__word(remote, interp, layout->interp_gil);

	if (layout->interp_gil == ABSENT)
		return remote__global(remote, remote->plan->globals.tstate_current);
	if ((s32)remote__u32(remote, gil, layout->gil_locked) <= 0)
		return 0;
	return remote__word(remote, gil, remote->offsets->gil_holder);
}

bool threads__is_alive(struct remote *remote, u64 ident)
{
	scoped(lister__free) struct lister lister = { .remote = remote };

	return map_tids(&lister) || find_tid(&lister, 0, ident);
}

/* Whether the futex lies in these bytes, or is that of a waiter of musl's that they list. */
static bool has_futex(struct remote *remote, u64 start, u64 size, u64 futex)
{
	u64 first = futex - MUSL_WAITER_FUTEX;
	struct musl_waiter waiter;

	if (futex - start < size)
		return true;
	if (!musl_waiter__may_have(futex) ||
	    !remote__read(remote, first, &waiter, sizeof(waiter)) ||
	    !musl_waiter__is_waiting(&waiter))
		return false;
	for (int i = 0; i < MAX_MUSL_WAITERS && remote__word(remote, first, 0); i++)
		first = remote__word(remote, first, 0);
	for (u32 offset = 0; offset < MIN(size, GIL_SEARCH_SIZE); offset += sizeof(u64))
		if (remote__word(remote, start, offset) == first)
			return true;
	return false;
}

bool py_thread__is_gil(struct remote *remote, const struct py_thread *thread, u64 futex)
{
	const struct py_globals *globals = &remote->plan->globals;
	const struct py_layout *layout = remote->layout;

	if (globals->gil_size)
		return has_futex(remote, globals->gil + remote->bias, globals->gil_size, futex);
	if (layout->interp_gil == ABSENT)
		return futex == remote__global(remote, globals->gil);
	return has_futex(remote, remote__word(remote, thread->interp, layout->interp_gil),
			 layout->gil_size, futex);
}

static void list_interp(struct lister *lister, u64 interp, py_thread_list *threads)
{
	struct remote *remote = lister->remote;
	const struct py_layout *layout = remote->layout;
	u64 holder = interp__gil_holder(remote, interp);

	for (u64 tstate = remote__word(remote, interp, layout->interp_threads);
	     visit(lister, tstate); tstate = remote__word(remote, tstate, layout->tstate_next)) {
		u32 status = remote__u32(remote, tstate, layout->tstate_status);
		struct py_thread thread = {
			.interp = interp,
			.tstate = tstate,
			.ident = remote__word(remote, tstate, layout->tstate_thread_id),
			.holds_gil = tstate == holder,
			.active = tstate == holder || (status & layout->status_active),
		};

		thread.tid = find_tid(lister, tstate, thread.ident);
		if (thread.tid)
			vec__push(threads, thread);
	}
}

int threads__list(struct remote *remote, py_thread_list *threads)
{
	scoped(lister__free) struct lister lister = { .remote = remote };
	scoped(vec__release) py_thread_list newest_first = {};
	int err = map_tids(&lister);

	if (err)
		return err;
	for (u64 interp = remote__global(remote, remote->plan->globals.interp_head);
	     visit(&lister, interp);
	     interp = remote__word(remote, interp, remote->layout->interp_next))
		list_interp(&lister, interp, &newest_first);

	for (int active = 0; active <= 1; active++)
		for (size_t i = newest_first.len; i--;)
			if (newest_first.items[i].active == active)
				vec__push(threads, newest_first.items[i]);
	return remote__check(remote);
}

/* The threading._active of one interpreter. */
static void index_threads(struct remote *remote, u64 interp, struct hashmap *by_ident)
{
	u64 active = interp__module_global(remote, interp, "threading", "_active");
	struct dict_cursor cursor = dict__open(remote, active);
	__int128 ident;

	hashmap__drop(by_ident);
	while (dict__next(remote, &cursor))
		if (int__value(remote, cursor.key, &ident))
			hashmap__slot(by_ident, (u64)ident)->value = cursor.value;
}

int py_process__thread_names(const struct py_process *process, thread_name_list *names)
{
	scoped(remote__close) struct remote remote = remote__open(process);
	const char *attribute = remote.plan->version.major == 2 ? "_Thread__name" : "_name";
	scoped(hashmap__drop) struct hashmap by_ident = {}, named = {};
	scoped(vec__release) py_thread_list threads = {};
	int err = threads__list(&remote, &threads);

	vec__for_each(&threads, thread) {
		scoped(strbuf__free) struct strbuf name = {};
		u64 object;

		if (thread == threads.items || thread[-1].interp != thread->interp)
			index_threads(&remote, thread->interp, &by_ident);
		object = hashmap__value(&by_ident, thread->ident);
		if (string__put(&remote, object__attribute(&remote, object, attribute), &name) &&
		    !hashmap__slot(&named, thread->tid)->value++)
			vec__push(names,
				  (struct thread_name){ thread->tid, strbuf__detach(&name) });
	}
	return err;
}

void thread_names__free(thread_name_list *names)
{
	vec__for_each(names, entry)
		free(entry->name);
	vec__free(names);
}
