// SPDX-License-Identifier: MIT
#include "model/flat.h"

#include "base/alloc.h"

#define NO_ROW UINT32_MAX

struct summing {
	const struct profile *profile;
	const struct flat_opts *opts;
	struct flat *flat;
	struct intern keys; /* numbered like the rows */
	VEC(u32) path;	    /* the row of each node from the root down to the current one */
	VEC(u32) on_path;   /* how often each row is in `path` */
};

/* The node whose function names the row that `node` adds to, or NULL. */
static const struct node *naming_node(const struct summing *sum, const struct node *node)
{
	const struct node *caller = profile__node(sum->profile, node->parent);

	switch (sum->opts->relation) {
	case FLAT_CALLERS:
		return caller->parent && node->function == sum->opts->of ? caller : NULL;
	case FLAT_CALLEES:
		return caller->parent && caller->function == sum->opts->of ? node : NULL;
	default:
		return node;
	}
}

static u32 find_row(struct summing *sum, const struct profile_root *root, const struct node *named)
{
	const struct flat_opts *opts = sum->opts;
	struct flat_row row = {
		.function = named->function,
		.line = opts->by_line ? named->line : 0,
		.pid = opts->by_process || opts->by_thread ? root->pid : 0,
		.tid = opts->by_thread ? root->tid : 0,
	};
	u32 key[] = { row.function, row.line, row.pid, row.tid };
	u32 index = intern__add(&sum->keys, key, sizeof(key));

	if (index == sum->flat->rows.len)
		vec__push(&sum->flat->rows, row);
	return index;
}

static void add_node(struct summing *sum, u32 index, node_ref ref)
{
	const struct node *node = profile__node(sum->profile, ref);
	struct flat_row *row = &sum->flat->rows.items[index];
	struct node_stats stats = node->stats, self = profile__self(sum->profile, ref);

	/* An outer call of the same function has this time already. */
	if ((*vec__slot(&sum->on_path, index))++) {
		stats.total_ns = stats.off_cpu_ns = stats.suspended_ns = stats.samples = 0;
		stats.net = (struct net_time){};
	}
	node_stats__add(&row->stats, &stats);
	latency__add(&row->latency, node->latency);
	row->self_ns += self.total_ns;
	row->self_off_cpu_ns += self.off_cpu_ns;
	row->self_samples += self.samples;
	net_time__add(&row->self_net, self.net);
}

static void shorten_path(struct summing *sum, size_t len)
{
	while (sum->path.len > len) {
		u32 index = sum->path.items[--sum->path.len];

		if (index != NO_ROW)
			(*vec__slot(&sum->on_path, index))--;
	}
}

static void add_tree(struct summing *sum, const struct profile_root *root)
{
	const struct profile *profile = sum->profile;
	node_ref ref = root->node;
	u32 depth = 0;

	sum->flat->total_ns += profile__node(profile, ref)->stats.total_ns;
	while ((ref = profile__next(profile, root->node, ref, &depth))) {
		const struct node *named = naming_node(sum, profile__node(profile, ref));
		u32 index = named ? find_row(sum, root, named) : NO_ROW;

		shorten_path(sum, depth - 1);
		vec__push(&sum->path, index);
		if (named)
			add_node(sum, index, ref);
	}
	shorten_path(sum, 0);
}

struct flat *flat__new(const struct profile *profile, const struct flat_opts *opts)
{
	static const struct flat_opts merged;
	struct summing sum = { profile, opts ?: &merged, .flat = xnew(struct flat) };

	vec__for_each(&profile->roots, root)
		if ((!sum.opts->pid || root->pid == sum.opts->pid) &&
		    (!sum.opts->tid || root->tid == sum.opts->tid))
			add_tree(&sum, root);
	intern__free(&sum.keys);
	vec__free(&sum.path);
	vec__free(&sum.on_path);
	return sum.flat;
}

void flat__free(struct flat *flat)
{
	vec__for_each(&flat->rows, row)
		free(row->latency);
	vec__free(&flat->rows);
	free(flat);
}
