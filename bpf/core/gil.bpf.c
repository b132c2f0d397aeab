// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/gil.h"

#define MAX_INTERPRETERS 1024

struct gil_search {
	struct thread *thread;
	__u64 futex, interp, gil;
};

static long try_interpreter(__u32 index, struct gil_search *search)
{
	struct thread *thread = search->thread;
	const struct py_layout *layout = &thread->image.layout;

	search->gil = peek_word(thread, search->interp + layout->interp_gil);
	if (search->futex - search->gil < layout->gil_size)
		return 1;
	search->gil = 0;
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
	if (globals->gil_size)
		return futex - globals->gil < globals->gil_size ? globals->gil : 0;
	if (thread->image.layout.interp_gil == ABSENT)
		return futex == peek_word(thread, globals->gil) ? futex : 0;
	search.interp = peek_word(thread, globals->interp_head);
	repeat(MAX_INTERPRETERS, try_interpreter, &search, futex);
	return search.gil;
}
