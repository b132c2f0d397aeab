// SPDX-License-Identifier: MIT
#include "python/dump/futex.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include "proc/proc.h"
#include "proc/thread.h"
#include "python/dump/locals.h"
#include "python/dump/locks.h"

enum {
	FUTEX_ADDRESS,
	FUTEX_OPERATION,
	FUTEX_VALUE,
	FUTEX_TIMEOUT
};

/* Of what a thread's handle points at from 3.13, with the event that joiners wait for. */
#define HANDLE_SIZE 72

/* The start of glibc's pthread_mutex_t. */
struct mutex {
	u32 state, count, owner, users, kind;
};

#define MUTEX_CONTENDED 2
#define MUTEX_LAST_KIND 3     /* that is neither robust nor shared, and has no priority */
#define MUTEX_ELISION	0x300 /* flags beside the kind */

static u32 tid_of_ident(const struct futex_wait *wait, u64 ident)
{
	vec__for_each(wait->states, state)
		if (state->ident == ident)
			return state->tid;
	return 0;
}

/* From the id that the thread has in its own PID namespace. */
static u32 tid_of_inner_id(u32 pid, u32 inner)
{
	scoped(vec__release) pid_list tids = {};
	bool nested = thread__inner_id(pid, pid) != pid;

	proc__threads(pid, &tids);
	vec__for_each(&tids, tid)
		if ((nested ? thread__inner_id(pid, *tid) : *tid) == inner)
			return *tid;
	return 0;
}

static bool explain_gil(const struct futex_wait *wait, u64 futex, struct blocker *blocker)
{
	vec__for_each(wait->states, own) {
		if (own->tid != wait->tid || !py_thread__is_gil(wait->remote, own, futex))
			continue;
		*blocker = (struct blocker){ .kind = BLOCKER_GIL };
		vec__for_each(wait->states, state)
			if (state->tid != wait->tid &&
			    state->tstate == interp__gil_holder(wait->remote, own->interp))
				blocker->holder_tid = state->tid;
		return true;
	}
	return false;
}

static bool is_awaited(struct remote *remote, u64 thread, u64 lock, u64 parked)
{
	u64 handle;

	if (!py_version__since(&remote->plan->version, 13))
		return lock && object__attribute(remote, thread, "_tstate_lock") == lock;
	handle = object__attribute(remote, thread, "_os_thread_handle")
			 ?: object__attribute(remote, thread, "_handle");
	return handle && parked - object__field(remote, handle, 0) < HANDLE_SIZE;
}

static bool explain_join(const struct futex_wait *wait, u64 lock, u64 futex,
			 struct blocker *blocker)
{
	struct remote *remote = wait->remote;
	u64 globals = wait->frames->items->globals, parked = lock__parked_on(remote, futex);
	struct dict_cursor active;
	__int128 ident;

	if (!globals__are_of(remote, globals, "threading"))
		return false;
	active = dict__open(remote, dict__get(remote, globals, "_active"));
	while (dict__next(remote, &active)) {
		if (!is_awaited(remote, active.value, lock, parked) ||
		    !int__value(remote, active.key, &ident))
			continue;
		blocker->kind = BLOCKER_THREAD;
		blocker->holder_tid = tid_of_ident(wait, (u64)ident);
		return true;
	}
	return false;
}

/* An Event, a Queue or a Future is what the program knows, and has the Condition inside. */
static void name_condition(const struct futex_wait *wait, struct blocker *blocker)
{
	static const char *const modules[] = { "threading", "queue", "concurrent.futures._base" };
	const struct raw_frame *caller = wait->frames->items + (wait->frames->len > 1);
	scoped(strbuf__free) struct strbuf name = {};
	struct remote *remote = wait->remote;

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		if (globals__are_of(remote, caller->globals, modules[i]) &&
		    !object__is_a(remote, locals__slot(remote, caller, 0), "Thread"))
			object__put_type_name(remote, locals__slot(remote, caller, 0), &name);
	blocker->kind = BLOCKER_CONDITION;
	blocker->name = intern__text(wait->strings, name.data ?: "Condition");
}

static void find_owner(const struct futex_wait *wait, u64 lock, struct blocker *blocker)
{
	struct remote *remote = wait->remote;
	u64 owner = lock__owner(remote, lock);

	blocker->holder_tid = tid_of_ident(wait, owner);
	if (!owner || blocker->holder_tid || threads__is_alive(remote, owner))
		return;
	/* It may have released the lock before it ended. */
	remote__refresh(remote);
	if (lock__owner(remote, lock) == owner)
		blocker->orphaned = ORPHANED_OWNER_GONE;
}

static bool explain_python(const struct futex_wait *wait, u64 futex, struct blocker *blocker)
{
	struct remote *remote = wait->remote;
	u64 lock = lock__find(remote, wait->frames->items, futex);
	u64 condition = condition__of_frame(remote, wait->frames->items);
	enum lock_kind kind = lock__kind(remote, lock);
	scoped(strbuf__free) struct strbuf name = {};

	if (kind && condition && lock != lock__unwrap(remote, condition)) {
		name_condition(wait, blocker);
		return true;
	}
	if (explain_join(wait, lock, futex, blocker))
		return true;
	if (!kind)
		return false;
	lock__put_name(remote, lock, wait->frames, &name);
	blocker->kind = kind == LOCK_SEMAPHORE ? BLOCKER_CONDITION : BLOCKER_LOCK;
	blocker->name = intern__text(wait->strings, name.data);
	blocker->lock = lock;
	if (kind == LOCK_REENTRANT)
		find_owner(wait, lock, blocker);
	else
		blocker->key = lock__key(remote, lock);
	return true;
}

/* Any four words may be there, so all of them must fit. */
static bool explain_mutex(const struct futex_wait *wait, u64 futex, struct blocker *blocker)
{
	scoped(strbuf__free) struct strbuf name = {};
	struct mutex mutex;

	if ((u32)wait->call->arguments[FUTEX_VALUE] != MUTEX_CONTENDED ||
	    !remote__read(wait->remote, futex, &mutex, sizeof(mutex)) ||
	    mutex.state != MUTEX_CONTENDED || !mutex.users || !mutex.owner ||
	    (mutex.kind & ~MUTEX_ELISION) > MUTEX_LAST_KIND ||
	    (u32)wait->call->arguments[FUTEX_OPERATION] != FUTEX_WAIT_PRIVATE)
		return false;
	blocker->holder_tid = tid_of_inner_id(wait->remote->pid, mutex.owner);
	if (!blocker->holder_tid)
		return false;
	strbuf__printf(&name, "pthread_mutex 0x%" PRIx64, futex);
	blocker->kind = BLOCKER_LOCK;
	blocker->name = intern__text(wait->strings, name.data);
	return true;
}

struct blocker futex_wait__explain(const struct futex_wait *wait)
{
	u64 futex = wait->call->arguments[FUTEX_ADDRESS];
	struct blocker blocker = { .kind = BLOCKER_FUTEX,
				   .has_timeout = wait->call->arguments[FUTEX_TIMEOUT] };

	if (wait->call->number != SYS_futex)
		return (struct blocker){};
	if (!explain_gil(wait, futex, &blocker) &&
	    !(wait->frames->len && explain_python(wait, futex, &blocker)))
		explain_mutex(wait, futex, &blocker);
	blocker.holder_pid = blocker.holder_tid ? wait->remote->pid : 0;
	return blocker;
}
