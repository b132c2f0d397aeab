// SPDX-License-Identifier: MIT
#include "proc/file_lock.h"

#include "base/text.h"
#include "proc/blocked.h"

/* The words of "lock: 1: FLOCK ADVISORY WRITE 1234 fe:00:5678 0 EOF". */
enum {
	WORD_LABEL,
	WORD_FAMILY = 2,
	WORD_TYPE = 4,
	WORD_TAKER,
	WORD_FIRST = 7,
	WORD_LAST,
	NR_WORDS
};

static bool parse(char *line, struct file_lock *lock, u32 *taker)
{
	static const char *const families[] = { "FLOCK", "POSIX", "OFDLCK" };
	const char *words[NR_WORDS];
	char *rest;

	for (size_t i = 0; i < NR_WORDS; i++) {
		words[i] = strtok_r(i ? NULL : line, BLANKS, &rest);
		if (!words[i])
			return false;
	}
	*taker = strtoul(words[WORD_TAKER], NULL, 10);
	lock->exclusive = !strcmp(words[WORD_TYPE], "WRITE");
	lock->first = strtoull(words[WORD_FIRST], NULL, 10);
	lock->last =
		strcmp(words[WORD_LAST], "EOF") ? strtoull(words[WORD_LAST], NULL, 10) : UINT64_MAX;
	for (lock->family = 0; lock->family < ARRAY_SIZE(families); lock->family++)
		if (!strcmp(words[WORD_FAMILY], families[lock->family]))
			return !strcmp(words[WORD_LABEL], "lock:");
	return false;
}

static bool conflict(const struct file_lock *a, const struct file_lock *b)
{
	return (a->family == FILE_LOCK_FLOCK) == (b->family == FILE_LOCK_FLOCK) &&
	       (a->exclusive || b->exclusive) && a->first <= b->last && b->first <= a->last;
}

/* Nobody waits for a lock of his own. An open file's shows under each of its descriptors. */
static bool is_own(const struct file_lock *held, const struct opener *holder,
		   const struct file_lock *wanted, const struct opener *waiter)
{
	scoped(strbuf__free) struct strbuf theirs = {}, own = {};

	if (held->family != wanted->family)
		return false;
	if (held->family == FILE_LOCK_POSIX)
		return holder->pid == waiter->pid;
	descriptor__put_info(holder->pid, holder->descriptor, &theirs);
	descriptor__put_info(waiter->pid, waiter->descriptor, &own);
	return !strcmp(strstr(strbuf__str(&theirs), "lock:") ?: "",
		       strstr(strbuf__str(&own), "lock:") ?: "");
}

static void add_holder(pid_list *holders, u32 pid, bool took_it)
{
	vec__push(holders, pid);
	if (took_it) {
		*vec__last(holders) = holders->items[0];
		holders->items[0] = pid;
	}
}

void file_lock__find_holders(const struct file_lock *wanted, const struct opener *waiter,
			     const opener_list *openers, pid_list *holders)
{
	vec__for_each(openers, opener) {
		scoped(strbuf__free) struct strbuf info = {};
		struct file_lock held;
		u32 taker;

		descriptor__put_info(opener->pid, opener->descriptor, &info);
		for (char *rest = info.data; rest;)
			if (parse(strsep(&rest, "\n"), &held, &taker) && conflict(&held, wanted) &&
			    !is_own(&held, opener, wanted, waiter))
				add_holder(holders, opener->pid, taker == opener->pid);
	}
}
