// SPDX-License-Identifier: MIT
#include "model/filter/selector.h"

#include "base/alloc.h"

#define VERDICT_KNOWN 0x80

unsigned int selector__verdict(struct selector *selector, function_ref function)
{
	u8 *verdict = vec__slot(&selector->verdicts, function);

	if (!*verdict)
		*verdict = VERDICT_KNOWN |
			   filter__verdict(selector->filter,
					   catalog__function(selector->catalog, function));
	return *verdict;
}

struct position selector__step(const struct selector *selector, struct position caller,
			       unsigned int verdict)
{
	const struct filter *filter = selector->filter;
	struct position position = caller;

	position.inside |= !!(verdict & VERDICT_ONLY);
	position.dropped |= !!(verdict & VERDICT_DROP);
	position.shown = selector__covers(selector, position) && !(verdict & VERDICT_HIDE);
	if (position.shown && filter->max_depth && position.depth == filter->max_depth) {
		position.shown = false;
		position.too_deep = true;
	}
	position.depth += position.shown;
	return position;
}

struct selected_stack selector__stack(struct selector *selector, stack_ref ref)
{
	struct selected_stack *selected = vec__slot(&selector->stacks, ref);
	struct stack stack = catalog__stack(selector->catalog, ref);
	scoped(vec__release) VEC(struct frame) shown = {};

	if (selected->known)
		return *selected;
	for (size_t i = 0; i < stack.len; i++) {
		selected->innermost =
			selector__step(selector, selected->innermost,
				       selector__verdict(selector, stack.frames[i].function));
		if (selected->innermost.shown)
			vec__push(&shown, stack.frames[i]);
	}
	selected->stack = catalog__add_stack(selector->catalog, shown.items, shown.len);
	selected->known = true;
	return *selected;
}

void selector__free(struct selector *selector)
{
	vec__free(&selector->verdicts);
	vec__free(&selector->stacks);
}

/* Calls that were not seen whole leave no maximum, and may account for all of the total. */
static bool is_too_short(const struct filter *filter, const struct node_stats *stats)
{
	u64 entries = stats->calls + stats->resumes;
	u64 longest = stats->max_ns;

	if (!longest || stats->total_ns / longest > entries)
		longest = stats->total_ns;
	return longest < filter->min_duration_ns;
}

struct profile *filter__profile(const struct filter *filter, const struct profile *profile)
{
	scoped(selector__free) struct selector selector = { filter, .catalog = profile->catalog };
	struct profile *result = profile__new_like(profile);
	/* For each node, the copy that its children go under; 0 if they are left out. */
	cleanup(free) node_ref *copies = xcalloc(profile->nodes.len, sizeof(*copies));
	cleanup(free) struct position *positions = xcalloc(profile->nodes.len, sizeof(*positions));

	vec__for_each(&profile->roots, root)
		if (!root->tid || filter__wants_thread(filter, root->tid))
			copies[root->node] = profile__copy_root(result, root);

	for (node_ref ref = 1; ref < profile->nodes.len; ref++) {
		const struct node *node = profile__node(profile, ref);
		node_ref parent = copies[node->parent];

		if (!parent || is_too_short(filter, &node->stats))
			continue;
		positions[ref] = selector__step(&selector, positions[node->parent],
						selector__verdict(&selector, node->function));
		copies[ref] =
			positions[ref].shown ? profile__copy_node(result, parent, node) : parent;
	}
	return result;
}
