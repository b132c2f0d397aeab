// SPDX-License-Identifier: MIT
#include "python/dump/locks.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "proc/proc.h"
#include "python/dump/locals.h"

/* What no header of CPython publishes, in words after the object's head. */
enum {
	LOCK_HANDLE, /* points at a semaphore; from 3.13 or 3.14 the mutex itself is here */
	LOCK_OWNER,
	LOCK_COUNTS, /* of a shared one: how often this process has it, and how often it can be had
		      */
};

#define MAX_WRAPPERS 2
#define MAX_VALUES   256

/* How far a name is looked for. */
#define MAX_NAMING_FRAMES 16
#define MAX_NAMING_ITEMS  2048

enum lock_kind lock__kind(struct remote *remote, u64 object)
{
	if (object__is_a(remote, object, "_thread.lock") ||
	    object__is(remote, object, "thread.lock"))
		return LOCK_PLAIN;
	if (object__is_a(remote, object, "_thread.RLock"))
		return LOCK_REENTRANT;
	if (!object__is_a(remote, object, "_multiprocessing.SemLock"))
		return LOCK_NONE;
	return object__field(remote, object, LOCK_COUNTS) >> 32 == 1 ? LOCK_SHARED : LOCK_SEMAPHORE;
}

u64 lock__unwrap(struct remote *remote, u64 object)
{
	for (int i = 0; object && i <= MAX_WRAPPERS; i++) {
		if (lock__kind(remote, object))
			return object;
		if (object__is_a(remote, object, "Condition"))
			object = object__attribute(remote, object, "_lock");
		else if (object__is_a(remote, object, "_Condition")) /* Python 2's */
			object = object__attribute(remote, object, "_Condition__lock");
		else if (object__is_a(remote, object, "SemLock"))
			object = object__attribute(remote, object, "_semlock");
		else
			break;
	}
	return 0;
}

/* The futex is the semaphore of an entry on the waiter's stack, right after that address. */
u64 lock__parked_on(struct remote *remote, u64 futex)
{
	if (!py_version__since(&remote->plan->version, 13))
		return 0;
	return remote__word(remote, futex - sizeof(u64), 0);
}

/*
 * The lock, or a method of it, is among the frame's values. Where those end is not known while it
 * runs, but no stale one has the futex.
 */
u64 lock__find(struct remote *remote, const struct raw_frame *frame, u64 futex)
{
	u64 parked = lock__parked_on(remote, futex);
	u32 first = locals__count(remote, frame);

	if (parked && lock__kind(remote, parked - remote->offsets->object_size))
		return parked - remote->offsets->object_size;
	for (u32 i = first; i < first + MAX_VALUES; i++) {
		u64 value = locals__slot(remote, frame, i);

		if (object__is(remote, value, "builtin_function_or_method"))
			value = remote__word(remote, value, remote->layout->builtin_self);
		if (object__field(remote, value, LOCK_HANDLE) == futex && lock__kind(remote, value))
			return value;
	}
	return 0;
}

u64 lock__owner(struct remote *remote, u64 lock)
{
	enum lock_kind kind = lock__kind(remote, lock);

	if (kind == LOCK_REENTRANT ||
	    (kind == LOCK_SHARED && (s32)object__field(remote, lock, LOCK_COUNTS) > 0))
		return object__field(remote, lock, LOCK_OWNER);
	return 0;
}

/* A shared semaphore is a mapped file: "start-end rw-s 00000000 00:1a inode path". */
u64 lock__key(struct remote *remote, u64 lock)
{
	scoped(strbuf__free) struct strbuf maps = {};
	cleanup(free) char *start = NULL;
	const char *at;

	if (lock__kind(remote, lock) != LOCK_SHARED)
		return lock;
	start = xasprintf("\n%08" PRIx64 "-", object__field(remote, lock, LOCK_HANDLE));
	proc__read(remote->tid, "maps", &maps);
	at = strstr(strbuf__str(&maps), start);
	at = at ? strchr(at, ':') : NULL;
	if (!at)
		return lock;
	return UINT64_C(1) << 63 | (u64)strtoul(at + 1, (char **)&at, 16) << 40 |
	       strtoull(at, NULL, 10);
}

bool globals__are_of(struct remote *remote, u64 globals, const char *module)
{
	return string__equals(remote, dict__get(remote, globals, "__name__"), module);
}

u64 condition__of_frame(struct remote *remote, const struct raw_frame *frame)
{
	u64 name = remote__word(remote, frame->code, remote->layout->code_name);
	u64 self = locals__slot(remote, frame, 0);

	if (!string__equals(remote, name, "Condition.wait") &&
	    !string__equals(remote, name, "wait"))
		return 0;
	return object__is_a(remote, self, "Condition") || object__is_a(remote, self, "_Condition")
		       ? self
		       : 0;
}

static bool put_key_of(struct remote *remote, struct dict_cursor cursor, u64 lock,
		       struct strbuf *out)
{
	while (dict__next(remote, &cursor) && cursor.next < MAX_NAMING_ITEMS)
		if (cursor.value == lock ||
		    (object__type_flags(remote, cursor.value) & TYPE_IS_HEAP &&
		     lock__unwrap(remote, cursor.value) == lock))
			return string__put(remote, cursor.key, out);
	return false;
}

static bool put_attribute(struct remote *remote, u64 owner, u64 lock, struct strbuf *out)
{
	scoped(strbuf__free) struct strbuf name = {};
	u64 dict;

	if (lock__unwrap(remote, owner) ||
	    !put_key_of(remote, object__attributes(remote, owner, &dict), lock, &name))
		return false;
	if (!object__is(remote, owner, "module") ||
	    !string__put(remote, dict__get(remote, dict, "__name__"), out))
		object__put_type_name(remote, owner, out);
	strbuf__printf(out, ".%s", strbuf__str(&name));
	return true;
}

/* A local comes last, since each call has its own under that name. */
static bool put_name_in(struct remote *remote, const struct raw_frame *frame, u64 lock,
			struct strbuf *out)
{
	struct dict_cursor globals = dict__open(remote, frame->globals);

	if (put_key_of(remote, globals, lock, out))
		return true;
	for (struct local_cursor local = {}; locals__next(remote, frame, &local);)
		if (put_attribute(remote, local.value, lock, out))
			return true;
	for (struct local_cursor local = {}; locals__next(remote, frame, &local);)
		if (lock__unwrap(remote, local.value) == lock)
			return !string__equals(remote, local.name, "self") &&
			       string__put(remote, local.name, out);
	while (dict__next(remote, &globals) && globals.next < MAX_NAMING_ITEMS)
		if (object__type_flags(remote, globals.value) & TYPE_IS_HEAP &&
		    put_attribute(remote, globals.value, lock, out))
			return true;
	return false;
}

void lock__put_name(struct remote *remote, u64 lock, const raw_frame_list *frames,
		    struct strbuf *out)
{
	for (size_t i = 0; i < MIN(frames->len, MAX_NAMING_FRAMES); i++)
		if (put_name_in(remote, &frames->items[i], lock, out))
			return;
	strbuf__printf(out, "0x%" PRIx64, lock);
}
