// SPDX-License-Identifier: MIT
#include "model/turn.h"

#include "base/hashmap.h"

#define MAX_LOOKS 4096

/* A look, with what its stack says. */
struct judged {
	const struct look *look;
	enum loop_place place;
	struct callee callee;
	bool doubtful;
	function_ref culprit; /* in the thread that is to blame */
	u64 from_ns, to_ns;   /* these tile a stretch */
};

typedef VEC(struct judged) judged_list;

void turn__add(struct turn *turn, const struct look *look)
{
	struct look *all = turn->looks.items;
	size_t kept = 0;

	if (turn->looks.len == MAX_LOOKS) {
		for (size_t i = 0; i < MAX_LOOKS / 2; i += 2) {
			struct look merged = all[i + (all[i + 1].weight_ns > all[i].weight_ns)];

			merged.start_ns = all[i].start_ns;
			merged.end_ns = all[i + 1].end_ns;
			merged.weight_ns = all[i].weight_ns + all[i + 1].weight_ns;
			all[kept++] = merged;
		}
		for (size_t i = MAX_LOOKS / 2; i < MAX_LOOKS; i++)
			all[kept++] = all[i];
		turn->looks.len = kept;
	}
	vec__push(&turn->looks, *look);
}

static struct judged judge(const struct turn *turn, const struct catalog *catalog,
			   const struct look *look)
{
	const struct loop *loop = &turn->start.loop;
	struct judged judged = { look, .place = loop__place(catalog, loop, look->stack) };
	enum loop_place by_end = loop__place(catalog, &turn->end.loop, look->stack);

	if (!loop->kind || by_end == PLACE_INSIDE || by_end == PLACE_MAIN_GREENLET) {
		loop = &turn->end.loop;
		judged.place = by_end;
	}
	if (judged.place == PLACE_MAIN_GREENLET)
		judged.place = turn->start.edge ? PLACE_INSIDE : PLACE_OUTSIDE;
	judged.callee = loop__callee(catalog, loop, look->stack);
	judged.doubtful = loop->doubtful && (!judged.callee.entry || judged.callee.is_greenlet);
	judged.culprit = judged.callee.innermost;
	if (look->holder_tid)
		judged.culprit =
			loop__callee(catalog, &(struct loop){}, look->holder_stack).innermost;
	return judged;
}

static u64 owner_of(const struct judged *judged)
{
	const struct look *look = judged->look;

	return look->coroutine ?: (judged->callee.is_greenlet ? look->root : 0) ?: judged->callee.entry;
}

/* STALL_TASK stands for whatever the loop has called. */
static u64 cause_of(const struct judged *judged)
{
	const struct look *look = judged->look;

	if (look->collecting)
		return STALL_GC;
	if (look->waiting && look->reason == WAIT_GIL)
		return STALL_THREAD;
	return STALL_TASK;
}

/* Whether it would have been far from a stall with a CPU to itself. */
static bool is_starved(const judged_list *looks, u64 shortest_ns)
{
	u64 preempted = 0, rest = 0;

	vec__for_each(looks, judged)
		*(judged->look->reason == WAIT_PREEMPTED ? &preempted : &rest) +=
			judged->look->weight_ns;
	return preempted > rest && rest < shortest_ns / 2;
}

static u64 culprit_of(const struct judged *judged)
{
	return hashmap__pair(judged->look->holder_tid, judged->culprit);
}

static u64 state_of(const struct judged *judged)
{
	return hashmap__pair(judged->look->waiting, judged->look->reason);
}

static u64 stack_of(const struct judged *judged)
{
	return judged->look->holder_tid ? judged->look->holder_stack : judged->look->stack;
}

/* Finds the key with the most time, and returns whether that is most of all. */
static bool weigh(const judged_list *looks, u64 (*key_of)(const struct judged *), u64 *heaviest)
{
	struct hashmap weights = {};
	u64 best = 0, total = 0;

	vec__for_each(looks, judged) {
		u64 weight = hashmap__slot(&weights, key_of(judged))->value +=
			judged->look->weight_ns;

		total += judged->look->weight_ns;
		if (weight >= best) {
			best = weight;
			*heaviest = key_of(judged);
		}
	}
	hashmap__drop(&weights);
	return best > total / 2;
}

/* Keeps only the looks with that key, and returns it. */
static u64 narrow(judged_list *looks, u64 (*key_of)(const struct judged *))
{
	size_t kept = 0;
	u64 key = 0;

	weigh(looks, key_of, &key);
	vec__for_each(looks, judged)
		if (key_of(judged) == key)
			looks->items[kept++] = *judged;
	looks->len = kept;
	return key;
}

static struct stall explain(const struct judged *first, const struct judged *last, u64 shortest_ns)
{
	scoped(vec__release) judged_list looks = {};
	struct stall stall = {};
	const struct judged *best;
	u64 owner = 0;

	for (const struct judged *judged = first; judged <= last; judged++)
		vec__push(&looks, *judged);
	stall.event.cause = narrow(&looks, cause_of);
	if (stall.event.cause == STALL_TASK && is_starved(&looks, shortest_ns))
		stall.event.cause = STALL_CPU;
	else if (stall.event.cause == STALL_TASK && !weigh(&looks, owner_of, &owner))
		stall.event.cause = STALL_MANY;
	else if (stall.event.cause == STALL_TASK)
		narrow(&looks, owner_of);
	stall.event.function = (u32)narrow(&looks, culprit_of);
	narrow(&looks, state_of);
	stall.stack = narrow(&looks, stack_of);

	best = vec__last(&looks);
	if (stall.event.cause == STALL_TASK && !best->look->coroutine && !best->callee.is_greenlet)
		stall.event.cause = STALL_CALLBACK;
	stall.event.waiting = best->look->waiting;
	stall.event.reason = best->look->reason;
	stall.event.holder_tid = best->look->holder_tid;
	stall.entry = best->callee.outermost;
	stall.coroutine = stall.event.cause == STALL_MANY ? 0 : best->look->coroutine;
	for (const struct judged *judged = first; judged <= last; judged++)
		if (judged->look->coroutine == stall.coroutine)
			stall.seen_ns = judged->look->end_ns;
	return stall;
}

/* What is too short for a stall of its own goes with the next, or at the end with the last. */
static void split(const struct judged *first, const struct judged *last, u64 shortest_ns,
		  stall_list *stalls)
{
	const struct judged *rest = first, *to;
	size_t before = stalls->len;

	for (const struct judged *from = first; from <= last; from = to + 1) {
		for (to = from; to < last && owner_of(to + 1) == owner_of(from);)
			to++;
		if (to->to_ns - from->from_ns < shortest_ns)
			continue;
		if (from->from_ns - rest->from_ns >= shortest_ns) {
			vec__push(stalls, explain(rest, from - 1, shortest_ns));
			vec__last(stalls)->event.start_ns = rest->from_ns;
			rest = from;
		}
		vec__push(stalls, explain(from, to, shortest_ns));
		vec__last(stalls)->event.start_ns = rest->from_ns;
		rest = to + 1;
	}
	if (rest <= last && last->to_ns - rest->from_ns >= shortest_ns) {
		vec__push(stalls, explain(rest, last, shortest_ns));
		vec__last(stalls)->event.start_ns = rest->from_ns;
	}
	for (size_t i = before; i < stalls->len; i++) {
		struct stall_event *event = &stalls->items[i].event;
		u64 end_ns =
			i + 1 < stalls->len ? stalls->items[i + 1].event.start_ns : last->to_ns;

		event->duration_ns = end_ns - event->start_ns;
		event->turn_ns = last->to_ns - first->from_ns;
	}
}

/* A tick stands for some time on either side of it. */
static u64 reach(const struct look *look)
{
	return look->waiting || look->end_ns > look->start_ns ? 0 : look->weight_ns / 2;
}

static void tile(struct judged *first, struct judged *last, u64 start_ns, u64 end_ns)
{
	end_ns = MAX(end_ns, start_ns);
	for (struct judged *judged = first; judged <= last; judged++) {
		u64 halfway = judged < last
				      ? judged->look->end_ns / 2 + judged[1].look->start_ns / 2
				      : end_ns;

		judged->from_ns = start_ns;
		judged->to_ns = start_ns = MIN(MAX(halfway, start_ns), end_ns);
	}
}

/* Takes a run of looks that are not outside the loop. */
static void find_in_stretch(const struct turn *turn, struct judged *first, struct judged *last,
			    u64 shortest_ns, stall_list *stalls)
{
	const struct look *oldest = turn->looks.items, *newest = vec__last(&turn->looks);
	bool goes_on =
		turn->end.loop.kind && (!turn->start.loop.stack || turn->end.edge != EDGE_POLL ||
					turn->start.loop.stack == turn->end.loop.stack);
	bool doubtful = true, opens, closes;
	size_t before = stalls->len;

	if (first->look != oldest || turn->start.edge != EDGE_POLL)
		while (first <= last && first->place == PLACE_ASIDE)
			first++;
	if (last->look != newest || !goes_on)
		while (first <= last && last->place == PLACE_ASIDE)
			last--;
	for (const struct judged *judged = first; judged <= last; judged++)
		doubtful &= judged->doubtful;
	if (doubtful)
		return;

	opens = first->look == oldest && turn->start.edge;
	closes = last->look == newest && turn->end.edge;
	tile(first, last,
	     opens ? turn->start.ns
		   : MAX(first->look->start_ns - reach(first->look), turn->start.ns),
	     closes ? turn->end.ns : MIN(last->look->end_ns + reach(last->look), turn->end.ns));
	split(first, last, shortest_ns, stalls);
	for (size_t i = before; i < stalls->len; i++)
		stalls->items[i].event.unseen =
			(opens && turn->start.edge == EDGE_UNSEEN ? UNSEEN_START : 0) |
			(closes && turn->end.edge == EDGE_UNSEEN ? UNSEEN_END : 0);
}

void turn__find_stalls(const struct turn *turn, const struct catalog *catalog, u64 shortest_ns,
		       stall_list *stalls)
{
	scoped(vec__release) judged_list looks = {};
	size_t first = 0;

	if (turn->end.ns < turn->start.ns + shortest_ns ||
	    (!turn->start.loop.kind && !turn->end.loop.kind))
		return;
	vec__for_each(&turn->looks, look)
		vec__push(&looks, judge(turn, catalog, look));
	for (size_t i = 0; i <= looks.len; i++) {
		if (i < looks.len && looks.items[i].place != PLACE_OUTSIDE)
			continue;
		if (first < i)
			find_in_stretch(turn, &looks.items[first], &looks.items[i - 1], shortest_ns,
					stalls);
		first = i + 1;
	}
}
