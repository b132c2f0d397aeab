// SPDX-License-Identifier: MIT
#include "sources/watch/breakdown.h"

/* Beyond so many places in one call, time in a new one goes to its own function, and then to none.
 */
#define MAX_SHARES 512

static struct share *find_share(struct open_call *call, struct share like)
{
	vec__for_each(&call->shares, share)
		if (share->kind == like.kind && share->stack == like.stack &&
		    share->reason == like.reason)
			return share;
	return NULL;
}

static stack_ref without_libraries(struct catalog *catalog, stack_ref ref, function_ref watched)
{
	struct stack stack = catalog__stack(catalog, ref);

	return catalog__add_stack(catalog, stack.frames,
				  catalog__own_depth(catalog, stack, watched));
}

void breakdown__add(struct catalog *catalog, struct open_call *call, struct share share)
{
	struct share *known = find_share(call, share);

	if (!known && call->shares.len >= MAX_SHARES) {
		share.stack = without_libraries(catalog, share.stack, call->function);
		known = find_share(call, share);
	}
	if (!known && call->shares.len >= 2 * (size_t)MAX_SHARES) {
		share.stack = 0;
		known = find_share(call, share);
	}
	if (known)
		known->duration_ns += share.duration_ns;
	else
		vec__push(&call->shares, share);
}

/* Shares the time out among the awaits at which the call was found before its end. */
static void add_suspended(struct catalog *catalog, struct open_call *call, stack_ref own, u64 ns,
			  u64 end_ns)
{
	struct stack outer = catalog__stack(catalog, own);
	u64 sum = 0;

	while (call->awaits.len && vec__last(&call->awaits)->read_ns > end_ns)
		call->awaits.len--;
	vec__for_each(&call->awaits, sample)
		sum += sample->weight_ns;
	if (!sum)
		return vec__push(&call->shares,
				 (struct share){ SHARE_SUSPENDED, WAIT_OTHER, own, ns });
	vec__for_each(&call->awaits, sample) {
		struct stack inner = catalog__stack(catalog, sample->stack);
		scoped(vec__release) VEC(struct frame) frames = {};

		for (size_t i = 1; i < outer.len + inner.len; i++)
			vec__push(&frames, i < outer.len ? outer.frames[i - 1]
							 : inner.frames[i - outer.len]);
		breakdown__add(
			catalog, call,
			(struct share){ SHARE_SUSPENDED, WAIT_OTHER,
					catalog__add_stack(catalog, frames.items, frames.len),
					(unsigned __int128)ns * sample->weight_ns / sum });
	}
}

/* Waits are measured, so the samples share out the rest, unless the call may have been suspended.
 */
static void balance(struct catalog *catalog, struct open_call *call, stack_ref own, u64 end_ns)
{
	u64 waiting = 0, sampled = 0, rest = end_ns - call->start_ns;

	vec__for_each(&call->shares, share)
		*(share->kind == SHARE_WAITING ? &waiting : &sampled) += share->duration_ns;
	rest -= MIN(waiting, rest);
	if (rest > sampled && call->may_suspend)
		return add_suspended(catalog, call, own, rest - sampled, end_ns);
	if (rest && !sampled)
		return vec__push(&call->shares,
				 (struct share){ SHARE_RUNNING, WAIT_OTHER, own, rest });
	vec__for_each(&call->shares, share)
		if (share->kind != SHARE_WAITING && sampled)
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
		      enum return_how how, struct picker pickers[2])
{
	struct watcher *watcher = hashmap__get(&self->threads, call->who.tid);
	struct event event = { EVENT_TIMED_CALL, call->who.pid, call->who.tid, .ts = end_ns };
	struct timed_call_event *timed = &event.timed_call;

	*timed = (struct timed_call_event){ call->function, how, .start_ns = call->start_ns,
					    .duration_ns = end_ns - call->start_ns };
	timed->slow = timed->duration_ns >= self->opts->watch->slow_ns;
	timed->arguments = picker__pick(&pickers[0], self, call->function, call->arguments, false);
	if (how == HOW_RETURN)
		timed->results =
			picker__pick(&pickers[1], self, call->function, call->results, true);
	if (!timed->slow) {
		event.stack = catalog__add_stack(self->stream->catalog,
						 &(struct frame){ call->function, 0 }, 1);
		return stream__push(self->stream, &event);
	}
	/* It may be waiting still, as the capture ends. */
	if (watcher && watcher->waiting_since && watcher->waiting_since == call->seen_ns) {
		watcher->wait.duration_ns = end_ns - MIN(call->seen_ns, end_ns);
		breakdown__add(self->stream->catalog, call, watcher->wait);
	}
	vec__sort(&call->shares, compare_shares);
	event.stack = stack_of(self->stream->catalog, call);
	balance(self->stream->catalog, call, event.stack, end_ns);
	vec__sort(&call->shares, compare_shares);
	timed->breakdown = (typeof(timed->breakdown)){ call->shares.items, call->shares.len };
	return stream__push(self->stream, &event);
}
