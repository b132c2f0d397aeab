// SPDX-License-Identifier: MIT
#include "model/focus.h"

typedef void (*add_fn)(struct profile *result, node_ref top, const struct profile *profile,
		       node_ref chosen);

static bool is_chosen(const struct focus *focus, const struct profile *profile, node_ref ref)
{
	if (!focus->chooses)
		return profile__node(profile, ref)->function == focus->function;
	return focus->chooses(focus->context, profile__function(profile, ref));
}

static struct profile *gather(const struct focus *focus, const struct profile *profile, add_fn add)
{
	struct profile *result = profile__new_like(profile);

	vec__for_each(&profile->roots, root) {
		node_ref top = profile__copy_root(result, root);
		u32 depth = 0;
		node_ref ref = profile__next(profile, root->node, root->node, &depth);

		while (ref) {
			if (is_chosen(focus, profile, ref)) {
				add(result, top, profile, ref);
				ref = profile__skip(profile, root->node, ref, &depth);
			} else {
				ref = profile__next(profile, root->node, ref, &depth);
			}
		}
	}
	return result;
}

static void add_callers(struct profile *result, node_ref top, const struct profile *profile,
			node_ref chosen)
{
	const struct node *node = profile__node(profile, chosen);
	node_ref copy = profile__copy_node(result, top, node);

	for (const struct node *caller = profile__node(profile, node->parent); caller->parent;
	     caller = profile__node(profile, caller->parent)) {
		copy = profile__child(result, copy, caller->function, caller->line);
		profile__add(result, copy, &node->stats, NULL);
	}
}

static void add_callees(struct profile *result, node_ref top, const struct profile *profile,
			node_ref chosen)
{
	scoped(vec__release) VEC(node_ref) copies = {}; /* by depth */
	u32 depth = 0;

	for (node_ref ref = chosen; ref; ref = profile__next(profile, chosen, ref, &depth)) {
		node_ref parent = depth ? *vec__slot(&copies, depth - 1) : top;

		*vec__slot(&copies, depth) =
			profile__copy_node(result, parent, profile__node(profile, ref));
	}
}

static void add_alone(struct profile *result, node_ref top, const struct profile *profile,
		      node_ref chosen)
{
	profile__copy_node(result, top, profile__node(profile, chosen));
}

struct profile *focus__alone(const struct focus *focus, const struct profile *profile)
{
	return gather(focus, profile, add_alone);
}

struct profile *focus__callers(const struct focus *focus, const struct profile *profile)
{
	return gather(focus, profile, add_callers);
}

struct profile *focus__callees(const struct focus *focus, const struct profile *profile)
{
	return gather(focus, profile, add_callees);
}
