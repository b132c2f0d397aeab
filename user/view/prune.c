// SPDX-License-Identifier: MIT
#include "view/prune.h"

struct pending {
	struct shown_node node;
	u64 rank;
	u32 place; /* among its siblings */
};

struct walk {
	const struct pruning *pruning;
	const struct profile *profile;
	struct pruned result;
	VEC(struct pending) stack;
};

static int last_first(const void *left, const void *right)
{
	const struct pending *a = left, *b = right;

	return COMPARE(a->rank, b->rank) ?: COMPARE(b->place, a->place);
}

static void leave_out(struct walk *walk, node_ref top)
{
	u32 depth = 0;

	walk->result.short_ns += profile__node(walk->profile, top)->stats.total_ns;
	for (node_ref ref = top; ref; ref = profile__next(walk->profile, top, ref, &depth))
		walk->result.short_nodes++;
}

/* Returns how many are long enough. */
static u32 push_children(struct walk *walk, node_ref parent, u32 depth)
{
	const u64 *ranks = walk->pruning->ranks;
	u32 count = 0;

	for (node_ref ref = profile__node(walk->profile, parent)->first_child; ref;
	     ref = profile__node(walk->profile, ref)->next_sibling) {
		struct pending child = { { ref, .depth = depth }, ranks ? ranks[ref] : 0, count };

		if (profile__node(walk->profile, ref)->stats.total_ns < walk->pruning->min_ns) {
			leave_out(walk, ref);
			continue;
		}
		vec__push(&walk->stack, child);
		count++;
	}
	if (count)
		qsort(vec__last(&walk->stack) + 1 - count, count, sizeof(struct pending),
		      last_first);
	return count;
}

/* The top of a tree, and the library function that own code called, still tell something. */
static bool only_passes_on(const struct walk *walk, node_ref ref)
{
	const struct profile *profile = walk->profile;
	node_ref caller = profile__node(profile, ref)->parent;

	if (!walk->pruning->shortens || !profile__node(profile, caller)->parent ||
	    profile__self_ns(profile, ref) >= walk->pruning->min_ns)
		return false;
	return walk->pruning->shortens == SHORTEN_ALL ||
	       (profile__function(profile, ref)->origin != ORIGIN_OWN &&
		profile__function(profile, caller)->origin != ORIGIN_OWN);
}

struct pruned prune__tree(const struct pruning *pruning, const struct profile *profile,
			  node_ref top)
{
	struct walk walk = { pruning, profile, .result.min_ns = pruning->min_ns };

	push_children(&walk, top, 0);
	while (walk.stack.len) {
		struct shown_node node = walk.stack.items[--walk.stack.len].node;

		if (push_children(&walk, node.ref, node.depth + 1) == 1 &&
		    only_passes_on(&walk, node.ref)) {
			vec__last(&walk.stack)->node.depth--;
			vec__last(&walk.stack)->node.after_gap = true;
			walk.result.passed_frames++;
		} else {
			vec__push(&walk.result.shown, node);
		}
	}
	vec__free(&walk.stack);
	return walk.result;
}
