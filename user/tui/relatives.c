// SPDX-License-Identifier: MIT
#include "tui/relatives.h"

#include "base/alloc.h"

/* Without a limit, a function called at every level of a deep recursion takes quadratic room. */
#define MAX_CALLER_LEVELS 64

static node_ref add_tree(struct profile *profile, const char *label)
{
	struct profile_root *root = profile__root(profile, 0, profile->roots.len);

	root->label = label;
	return root->node;
}

static void add_callers(struct profile *relatives, node_ref to, const struct profile *profile,
			node_ref ref)
{
	const struct node *call = profile__node(profile, ref), *node = call;

	for (u32 level = 0; node->parent && level <= MAX_CALLER_LEVELS + 1; level++) {
		function_ref function = level <= MAX_CALLER_LEVELS
						? node->function
						: catalog__cut_mark(profile->catalog);

		to = profile__child(relatives, to, function, 0);
		profile__add(relatives, to, &call->stats, level ? NULL : call->latency);
		node = profile__node(profile, node->parent);
	}
}

struct profile *relatives__of(const struct profile *profile, function_ref function)
{
	struct profile *relatives = profile__new(profile->catalog);
	node_ref callers = add_tree(relatives, "Callers, from the nearest outwards");
	node_ref callees = add_tree(relatives, "Callees");
	cleanup(free) node_ref *copies = xcalloc(profile->nodes.len, sizeof(*copies));

	relatives->mode = profile->mode;
	for (node_ref ref = 1; ref < profile->nodes.len; ref++) {
		const struct node *node = profile__node(profile, ref);

		/* A recursive call is among the callees of the outermost one. */
		if (copies[node->parent]) {
			copies[ref] = profile__copy_node(relatives, copies[node->parent], node);
		} else if (node->parent && node->function == function) {
			copies[ref] = profile__copy_node(relatives, callees, node);
			add_callers(relatives, callers, profile, ref);
		}
	}
	return relatives;
}
