// SPDX-License-Identifier: MIT
#include "model/profile.h"

#include "base/alloc.h"

/* Sets the number of a function's line apart from the numbers of functions. */
#define LINE_KEY (1U << 31)

struct profile *profile__new(struct catalog *catalog)
{
	struct profile *profile = xnew(struct profile);

	profile->catalog = catalog;
	vec__push(&profile->nodes, (struct node){});
	return profile;
}

struct profile *profile__new_like(const struct profile *other)
{
	struct profile *profile = profile__new(other->catalog);

	profile->mode = other->mode;
	profile->times = other->times;
	return profile;
}

void profile__free(struct profile *profile)
{
	vec__for_each(&profile->nodes, node) {
		free(node->latency);
		free(node->evidence);
	}
	vec__free(&profile->nodes);
	vec__free(&profile->roots);
	hashmap__drop(&profile->children);
	hashmap__drop(&profile->lines);
	hashmap__drop(&profile->roots_by_id);
	free(profile);
}

struct profile_root *profile__root(struct profile *profile, u32 pid, u32 tid)
{
	struct hashmap_entry *entry = hashmap__slot(&profile->roots_by_id, hashmap__pair(pid, tid));

	if (!entry->value) {
		vec__push(&profile->roots,
			  (struct profile_root){ profile->nodes.len, pid, tid, .label = "" });
		vec__push(&profile->nodes, (struct node){});
		entry->value = profile->roots.len;
	}
	return &profile->roots.items[entry->value - 1];
}

static u32 line_key(struct profile *profile, function_ref function, u32 line)
{
	struct hashmap_entry *entry = hashmap__slot(&profile->lines, hashmap__pair(function, line));

	if (!entry->value)
		entry->value = LINE_KEY | profile->lines.len;
	return entry->value;
}

node_ref profile__child(struct profile *profile, node_ref parent, function_ref function, u32 line)
{
	u64 key = hashmap__pair(parent, line ? line_key(profile, function, line) : function);
	const struct hashmap_entry *entry = hashmap__find(&profile->children, key);
	node_ref ref = profile->nodes.len;

	if (entry)
		return entry->value;
	vec__push(&profile->nodes,
		  (struct node){
			  .function = function,
			  .line = line,
			  .parent = parent,
			  .next_sibling = profile__node(profile, parent)->first_child,
		  });
	profile__node(profile, parent)->first_child = ref;
	hashmap__slot(&profile->children, key)->value = ref;
	return ref;
}

void profile__add(struct profile *profile, node_ref ref, const struct node_stats *stats,
		  const struct latency *latency)
{
	struct node *node = profile__node(profile, ref);
	struct node *parent = profile__node(profile, node->parent);

	if (!node->parent)
		return;
	node_stats__add(&node->stats, stats);
	latency__add(&node->latency, latency);
	if (!parent->parent) {
		parent->stats.total_ns += stats->total_ns;
		parent->stats.off_cpu_ns += stats->off_cpu_ns;
		parent->stats.samples += stats->samples;
		net_time__add(&parent->stats.net, stats->net);
	}
}

void profile__add_stack(struct profile *profile, node_ref top, stack_ref ref, bool by_line,
			const struct node_stats *stats)
{
	struct stack stack = catalog__stack(profile->catalog, ref);
	struct frame outside = {};

	if (!stack.len) {
		outside.function = catalog__outside_mark(profile->catalog);
		stack = (struct stack){ &outside, 1 };
	}
	for (size_t i = 0; i < stack.len; i++) {
		top = profile__child(profile, top, stack.frames[i].function,
				     by_line ? stack.frames[i].line : 0);
		profile__add(profile, top, stats, NULL);
	}
}

void profile__add_evidence(struct profile *profile, node_ref ref, enum evidence_kind kind,
			   const struct evidence *evidence)
{
	struct node *node = profile__node(profile, ref);

	if (!node->evidence)
		node->evidence = xcalloc(NR_EVIDENCE_KINDS, sizeof(*node->evidence));
	node->evidence[kind].ticks.own_ns += evidence->ticks.own_ns;
	node->evidence[kind].ticks.probe_ns += evidence->ticks.probe_ns;
	node->evidence[kind].wait_ns += evidence->wait_ns;
}

struct node_stats profile__self(const struct profile *profile, node_ref ref)
{
	struct node_stats self = profile__node(profile, ref)->stats;

	for (node_ref child = profile__node(profile, ref)->first_child; child;
	     child = profile__node(profile, child)->next_sibling) {
		const struct node_stats *below = &profile__node(profile, child)->stats;

		self.total_ns -= MIN(self.total_ns, below->total_ns);
		self.off_cpu_ns -= MIN(self.off_cpu_ns, below->off_cpu_ns);
		self.samples -= MIN(self.samples, below->samples);
		self.net.total_ns -= MIN(self.net.total_ns, below->net.total_ns);
		self.net.off_cpu_ns -= MIN(self.net.off_cpu_ns, below->net.off_cpu_ns);
		self.net.variance -= MIN(self.net.variance, below->net.variance);
	}
	return self;
}

node_ref profile__copy_root(struct profile *profile, const struct profile_root *other)
{
	struct profile_root *root = profile__root(profile, other->pid, other->tid);

	if (other->label && other->label[0])
		root->label = other->label;
	root->name = other->name ?: root->name;
	return root->node;
}

node_ref profile__copy_node(struct profile *profile, node_ref parent, const struct node *other)
{
	node_ref ref = profile__child(profile, parent, other->function, other->line);

	profile__add(profile, ref, &other->stats, other->latency);
	return ref;
}

void profile__merge(struct profile *profile, const struct profile *other)
{
	cleanup(free) node_ref *copies = xcalloc(other->nodes.len, sizeof(*copies));

	vec__for_each(&other->roots, root)
		copies[root->node] = profile__copy_root(profile, root);
	for (node_ref ref = 1; ref < other->nodes.len; ref++) {
		const struct node *node = profile__node(other, ref);

		if (!node->parent)
			continue;
		copies[ref] = profile__copy_node(profile, copies[node->parent], node);
		for (int kind = 0; node->evidence && kind < NR_EVIDENCE_KINDS; kind++)
			profile__add_evidence(profile, copies[ref], kind, &node->evidence[kind]);
	}
}

void profile__settle_mode(struct profile *profile)
{
	bool sampled = false, probed = false;

	vec__for_each(&profile->roots, root) {
		const struct node_stats *stats = &profile__node(profile, root->node)->stats;

		sampled |= stats->samples > 0;
		probed |= !stats->samples && stats->total_ns;
	}
	profile->mode = sampled && !probed ? CALLS_SAMPLED : CALLS_EXACT;
}

void profile__keep(const struct profile *profile)
{
	vec__for_each(&profile->roots, root)
		catalog__keep_string(profile->catalog, root->label);
	vec__for_each(&profile->nodes, node)
		catalog__keep_function(profile->catalog, node->function);
}

struct ranked_node {
	u64 total_ns;
	node_ref ref;
};

static int shortest_first(const void *left, const void *right)
{
	const struct ranked_node *a = left, *b = right;

	return COMPARE(a->total_ns, b->total_ns) ?: COMPARE(b->ref, a->ref);
}

void profile__sort(struct profile *profile)
{
	scoped(vec__release) VEC(struct ranked_node) ranking = {};

	for (node_ref ref = 1; ref < profile->nodes.len; ref++) {
		struct node *node = profile__node(profile, ref);

		node->first_child = 0;
		if (node->parent)
			vec__push(&ranking, (struct ranked_node){ node->stats.total_ns, ref });
	}
	vec__sort(&ranking, shortest_first);
	vec__for_each(&ranking, ranked) {
		struct node *node = profile__node(profile, ranked->ref);
		struct node *parent = profile__node(profile, node->parent);

		node->next_sibling = parent->first_child;
		parent->first_child = ranked->ref;
	}
}

node_ref profile__skip(const struct profile *profile, node_ref top, node_ref ref, u32 *depth)
{
	for (; ref != top; ref = profile__node(profile, ref)->parent, --*depth)
		if (profile__node(profile, ref)->next_sibling)
			return profile__node(profile, ref)->next_sibling;
	return 0;
}

node_ref profile__next(const struct profile *profile, node_ref top, node_ref ref, u32 *depth)
{
	node_ref child = profile__node(profile, ref)->first_child;

	if (!child)
		return profile__skip(profile, top, ref, depth);
	++*depth;
	return child;
}

void node_stats__add(struct node_stats *sum, const struct node_stats *stats)
{
	sum->calls += stats->calls;
	sum->resumes += stats->resumes;
	sum->total_ns += stats->total_ns;
	sum->off_cpu_ns += stats->off_cpu_ns;
	sum->suspended_ns += stats->suspended_ns;
	sum->samples += stats->samples;
	net_time__add(&sum->net, stats->net);
	if (stats->max_ns) {
		sum->min_ns = sum->max_ns ? MIN(sum->min_ns, stats->min_ns) : stats->min_ns;
		sum->max_ns = MAX(sum->max_ns, stats->max_ns);
	}
}
