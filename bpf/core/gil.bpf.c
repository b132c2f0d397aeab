// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/gil.h"

#include "musl.h"

#define MAX_INTERPRETERS 1024

struct gil_search {
	struct thread *thread;
	__u64 futex;
	__u64 ends[2]; /* of the list of musl's waiters that the futex is in, or 0 */
	__u64 interp, gil;
	__u64 found;
};

static long step_to_ends(__u32 index, struct gil_search *search)
{
	__u64 first = peek_word(search->thread, search->ends[0]);
	__u64 last = peek_word(search->thread, search->ends[1] + sizeof(__u64));

	search->ends[0] = first ?: search->ends[0];
	search->ends[1] = last ?: search->ends[1];
	return !first && !last;
}

static __always_inline void find_ends(struct gil_search *search)
{
	__u64 address = search->futex - MUSL_WAITER_FUTEX;
	struct musl_waiter waiter;

	if (!musl_waiter__may_have(search->futex) ||
	    peek(search->thread, &waiter, sizeof(waiter), address) ||
	    !musl_waiter__is_waiting(&waiter))
		return;
	search->ends[0] = search->ends[1] = address;
	repeat(MAX_MUSL_WAITERS, step_to_ends, search, futex);
}

/* Either end will do, since another thread may be changing one of them. */
static long try_word(__u32 index, struct gil_search *search)
{
	__u64 word = peek_word(search->thread, search->gil + index * sizeof(__u64));

	search->found = word == search->ends[0] || word == search->ends[1];
	return search->found;
}

static __always_inline bool try_gil(struct gil_search *search, __u64 size)
{
	search->found = search->futex - search->gil < size;
	if (!search->found && search->ends[0])
		repeat(MIN(size, GIL_SEARCH_SIZE) / sizeof(__u64), try_word, search, futex);
	return search->found;
}

static long try_interpreter(__u32 index, struct gil_search *search)
{
	struct thread *thread = search->thread;
	const struct py_layout *layout = &thread->image.layout;

	search->gil = peek_word(thread, search->interp + layout->interp_gil);
	if (try_gil(search, layout->gil_size))
		return 1;
	search->interp = peek_word(thread, search->interp + layout->interp_next);
	return !search->interp;
}

__noinline __u64 gil__at(struct thread *thread, __u64 futex)
{
	struct gil_search search = { thread, futex };
	const struct py_globals *globals;

	if (!thread)
		return 0;
	globals = &thread->image.globals;
	if (!globals->gil_size && thread->image.layout.interp_gil == ABSENT)
		return futex == peek_word(thread, globals->gil) ? futex : 0;
	find_ends(&search);
	if (globals->gil_size) {
		search.gil = globals->gil;
		try_gil(&search, globals->gil_size);
	} else {
		search.interp = peek_word(thread, globals->interp_head);
		repeat(MAX_INTERPRETERS, try_interpreter, &search, futex);
	}
	return search.found ? search.gil : 0;
}
