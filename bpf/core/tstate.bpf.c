// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/tstate.h"

struct search {
	struct thread *thread;
	__u64 interp, tstate, found;
};

static __always_inline bool is_mine(struct thread *thread, __u64 tstate)
{
	return arch__is_pthread_self(
		peek_word(thread, tstate + thread->image.layout.tstate_thread_id));
}

/*
 * A thread has one state in each interpreter that it has entered. The active one is right; with
 * none active, the newest interpreter in which it has frames, and that comes first in the list.
 */
static long search_step(__u32 index, struct search *search)
{
	struct thread *thread = search->thread;
	const struct py_layout *layout = &thread->image.layout;
	__u64 tstate = search->tstate;

	if (!tstate) {
		if (!search->interp)
			return 1;
		search->tstate = peek_word(thread, search->interp + layout->interp_threads);
		search->interp = peek_word(thread, search->interp + layout->interp_next);
		return 0;
	}
	search->tstate = peek_word(thread, tstate + layout->tstate_next);
	if (!is_mine(thread, tstate))
		return 0;
	if (tstate__is_active(thread, tstate)) {
		search->found = tstate;
		return 1;
	}
	if (!search->found && tstate__frame(thread, tstate))
		search->found = tstate;
	return 0;
}

__noinline __u64 tstate__find(struct thread *thread, bool attached)
{
	struct search search = { .thread = thread };
	bool known;

	if (!thread)
		return 0;
	if (attached && thread->image.globals.tstate_current)
		return thread->tstate = peek_word(thread, thread->image.globals.tstate_current);

	known = thread->tstate && is_mine(thread, thread->tstate);
	if (known && tstate__is_active(thread, thread->tstate))
		return thread->tstate;

	search.interp = peek_word(thread, thread->image.globals.interp_head);
	if (known && !attached && tstate__frame(thread, thread->tstate) &&
	    !peek_word(thread, search.interp + thread->image.layout.interp_next))
		return thread->tstate;

	repeat(MAX_THREADS, search_step, &search, interp);
	thread->tstate = search.found;
	return search.found;
}
