// SPDX-License-Identifier: MIT
#include "sources/breakdown.h"

/* Beyond so many places in one call, time in a new one has no stack. */
#define MAX_SHARES 512

static struct share *find_share(struct open_call *call, struct share like)
{
	vec__for_each(&call->shares, share)
		if (share->kind == like.kind && share->stack == like.stack &&
		    share->reason == like.reason)
			return share;
	return NULL;
}

void breakdown__add(struct open_call *call, struct share share)
{
	struct share *known = find_share(call, share);

	if (!known && call->shares.len >= MAX_SHARES) {
		share.stack = 0;
		known = find_share(call, share);
	}
	if (known)
		known->duration_ns += share.duration_ns;
	else
		vec__push(&call->shares, share);
}

/* Waits are measured, so the samples share out the rest, unless the call may have been suspended.
 */
static void balance(struct open_call *call, stack_ref own, u64 duration_ns)
{
	u64 waiting = 0, sampled = 0, rest;

	vec__for_each(&call->shares, share)
		*(share->kind == SHARE_WAITING ? &waiting : &sampled) += share->duration_ns;
	rest = duration_ns - MIN(waiting, duration_ns);
	if (rest > sampled && (call->may_suspend || !sampled)) {
		vec__push(&call->shares,
			  (struct share){ call->may_suspend ? SHARE_SUSPENDED : SHARE_RUNNING,
					  WAIT_OTHER, own, rest - sampled });
		return;
	}
	vec__for_each(&call->shares, share)
		if (share->kind == SHARE_RUNNING && sampled)
			share->duration_ns = (unsigned __int128)share->duration_ns * rest / sampled;
}

/* The part of a stack inside the call that leads to it. */
static stack_ref stack_of(struct catalog *catalog, const struct open_call *call)
{
	struct stack stack =
		catalog__stack(catalog, call->shares.len ? call->shares.items->stack : 0);

	while (stack.len && stack.frames[stack.len - 1].function != call->function)
		stack.len--;
	if (!stack.len)
		return catalog__add_stack(catalog, &(struct frame){ call->function, 0 }, 1);
	return catalog__add_stack(catalog, stack.frames, stack.len);
}

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return COMPARE(b->duration_ns, a->duration_ns);
}

int breakdown__report(struct source_state *self, struct open_call *call, u64 end_ns,
		      enum return_how how)
{
	struct watcher *watcher = hashmap__get(&self->threads, call->who.tid);
	scoped(vec__release) VEC(struct call_argument) arguments = {};
	struct event event = { EVENT_TIMED_CALL, call->who.pid, call->who.tid, .ts = end_ns };
	struct timed_call_event *timed = &event.timed_call;

	*timed = (struct timed_call_event){ call->function, how, .start_ns = call->start_ns,
					    .duration_ns = end_ns - call->start_ns };
	timed->slow = timed->duration_ns >= self->opts->watch->slow_ns;
	if (!timed->slow) {
		event.stack = catalog__add_stack(self->stream->catalog,
						 &(struct frame){ call->function, 0 }, 1);
		return stream__push(self->stream, &event);
	}
	/* It may be waiting still, as the capture ends. */
	if (watcher && watcher->waiting_since && watcher->waiting_since == call->seen_ns) {
		watcher->wait.duration_ns = end_ns - MIN(call->seen_ns, end_ns);
		breakdown__add(call, watcher->wait);
	}
	vec__sort(&call->shares, compare_shares);
	event.stack = stack_of(self->stream->catalog, call);
	balance(call, event.stack, timed->duration_ns);
	vec__sort(&call->shares, compare_shares);
	vec__for_each(&call->arguments, argument)
		vec__push(&arguments, (struct call_argument){ argument->name, argument->value,
							      argument->json });
	timed->breakdown = (typeof(timed->breakdown)){ call->shares.items, call->shares.len };
	timed->arguments = (typeof(timed->arguments)){ arguments.items, arguments.len };
	return stream__push(self->stream, &event);
}
