// SPDX-License-Identifier: MIT
#include "view/graph.h"

#include "base/alloc.h"
#include "base/units.h"
#include "model/focus.h"
#include "model/work.h"
#include "view/net.h"
#include "view/prune.h"

#define FEW_SCREENS   120 /* rows */
#define FRAME_ROWS    4	  /* around each tree: a gap, its heading, titles, what is left out */
#define ALL_PROCESSES 0	  /* the pid of a merged tree */

static const struct column columns[] = {
	{ "total_ns", "TOTAL", COLUMN_TIME, 0 },
	{ "self_ns", "SELF", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "calls", "CALLS", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "resumes", "RESUMES", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "total_samples", "SAMPLES", COLUMN_COUNT, COLUMN_OPTIONAL },
	{ "self_samples", NULL, COLUMN_COUNT, 0 },
	{ "function", "FUNCTION", COLUMN_TEXT, COLUMN_INDENTED },
	{ "file", "FILE", COLUMN_TEXT, COLUMN_SRCLINE },
	{ "line", "LINE", COLUMN_ID, COLUMN_SRCLINE },
	{ NET_COLUMN("net_total_ns") },
	{ NET_COLUMN("net_self_ns") },
};

enum {
	SELF_COLUMN = 1,
	FUNCTION_COLUMN = 7
};

static bool is_match(const void *filter, const struct function *function)
{
	return filter__verdict(filter, function) & VERDICT_ONLY;
}

/* One way to look at the trees, and what to show of each. */
struct section {
	struct profile *profile;
	u64 *work; /* for each node */
	struct pruning pruning;
};

/* The views of one selection; only `callees` has a profile without -F. */
struct graph {
	const struct filter *filter;
	const struct graph_opts *opts;
	struct output *out;
	struct section callees, whole, callers;
	u64 least_work; /* a process with less is left out */
};

static struct pruned prune(const struct graph *graph, const struct section *section,
			   const struct profile_root *root)
{
	node_ref top = profile__root(section->profile, root->pid, root->tid)->node;
	struct pruning pruning = section->pruning;

	if (graph->opts->has_min_percent)
		pruning.min_ns = (u64)((double)graph->callees.work[root->node] *
				       graph->opts->min_percent / 100);
	return prune__tree(&pruning, section->profile, top);
}

static struct table *tabulate(const struct profile *profile, const struct pruned *pruned)
{
	struct table *table = table__new(columns, ARRAY_SIZE(columns));

	vec__for_each(&pruned->shown, shown) {
		const struct node_stats *stats = &profile__node(profile, shown->ref)->stats;
		const struct function *function = profile__function(profile, shown->ref);
		struct node_stats self = profile__self(profile, shown->ref);
		cleanup(free) char *name =
			xasprintf("%s%s", shown->after_gap ? ".. " : "", function->name);
		const union cell cells[ARRAY_SIZE(columns)] = {
			{ stats->total_ns },
			{ self.total_ns },
			{ stats->off_cpu_ns },
			{ stats->calls },
			{ stats->resumes },
			{ stats->samples },
			{ self.samples },
			{ .text = name },
			{ .text = function->file },
			{ function->line },
			cell__net(profile, stats->net),
			cell__net(profile, self.net),
		};

		table__add(table, cells)->depth = shown->depth;
	}
	net__mark_estimates(table, profile);
	return table;
}

static struct json open_line(struct output *out, const char *type, u32 pid, const char *section)
{
	struct json json = json__open_line(&out->buf, type);

	if (pid == ALL_PROCESSES)
		json__raw(&json, "pid", "null");
	else
		json__uint(&json, "pid", pid);
	json__known(&json, "section", section);
	return json;
}

/* Of the whole tree, only the outermost nodes that -F matches are printed. */
static int print_nodes(const struct graph *graph, const struct section *section,
		       const struct profile_root *root, const char *name)
{
	scoped(pruned__free) struct pruned pruned = prune(graph, section, root);
	cleanup(table__free) struct table *table = tabulate(section->profile, &pruned);
	scoped(vec__release) VEC(const char *) path = {};
	bool only_matches = section == &graph->whole;
	struct output *out = graph->out;
	u32 matched_depth = UINT32_MAX;
	struct json json;

	for (size_t i = 0; i < table->rows.len && !output__commit(out); i++) {
		const struct function *function =
			profile__function(section->profile, pruned.shown.items[i].ref);
		u32 depth = pruned.shown.items[i].depth;

		*vec__slot(&path, depth) = function->name;
		if (only_matches && depth <= matched_depth)
			matched_depth = is_match(graph->filter, function) ? depth : UINT32_MAX;
		if (only_matches && matched_depth != depth)
			continue;

		json = open_line(out, "node", root->pid, name);
		json__open_array(&json, "path");
		for (size_t level = 0; level <= depth; level++)
			json__string(&json, NULL, path.items[level]);
		json__close_array(&json);
		table__put_json(table, table->rows.items[i].cells, &json);
		json__close_line(&json);
	}
	if (pruned.short_nodes && !only_matches) {
		json = open_line(out, "left_out", root->pid, name);
		json__uint(&json, "nodes", pruned.short_nodes);
		json__uint(&json, "total_ns", pruned.short_ns);
		json__close_line(&json);
	}
	return output__flush(out);
}

static int print_json(const struct graph *graph, const struct profile_root *root)
{
	if (!graph->whole.profile)
		return print_nodes(graph, &graph->callees, root, NULL);
	return print_nodes(graph, &graph->whole, root, "callers")
		       ?: print_nodes(graph, &graph->callees, root, "callees");
}

static void print_heading(const struct profile_root *root, bool first, struct output *out)
{
	output__color_on(out, COLOR_CYAN);
	strbuf__puts(&out->buf, first ? "# " : "\n# ");
	if (root->pid != ALL_PROCESSES)
		strbuf__printf(&out->buf, "pid %u", root->pid);
	if (root->tid)
		strbuf__printf(&out->buf, ", tid %u", root->tid);
	if (root->label[0]) {
		strbuf__puts(&out->buf, root->pid == ALL_PROCESSES ? "" : ": ");
		output__put(out, COLOR_NONE, root->label);
	}
	output__color_off(out, COLOR_CYAN);
	strbuf__putc(&out->buf, '\n');
}

static void describe_left_out(struct strbuf *text, const struct pruned *pruned)
{
	if (pruned->short_nodes)
		strbuf__printf(text, "left out: %s node%s under %s, with %s in all",
			       units__count(pruned->short_nodes).text,
			       units__plural(pruned->short_nodes),
			       units__short_time(pruned->min_ns).text,
			       units__short_time(pruned->short_ns).text);
	if (pruned->passed_frames)
		strbuf__printf(text, "%s%s frame%s, at '..'", text->len ? "; " : "left out: ",
			       units__count(pruned->passed_frames).text,
			       units__plural(pruned->passed_frames));
}

static int print_table(const struct graph *graph, const struct section *section,
		       const struct profile_root *root, const char *title)
{
	scoped(pruned__free) struct pruned pruned = prune(graph, section, root);
	cleanup(table__free) struct table *table = tabulate(section->profile, &pruned);
	scoped(strbuf__free) struct strbuf left_out = {};

	table->columns.items[FUNCTION_COLUMN].title = title;
	if (section == &graph->callers)
		table->columns.items[SELF_COLUMN].title = NULL;
	describe_left_out(&left_out, &pruned);
	table->footnote = left_out.data;
	return table__print(table, graph->out);
}

static int print_text(const struct graph *graph, const struct profile_root *root)
{
	int err;

	if (!graph->callers.profile)
		return print_table(graph, &graph->callees, root, "FUNCTION");
	err = print_table(graph, &graph->callers, root, "FUNCTION, AND ITS CALLERS");
	strbuf__putc(&graph->out->buf, '\n');
	return err ?: print_table(graph, &graph->callees, root, "FUNCTION, AND ITS CALLEES");
}

static int print_trees(const struct graph *graph)
{
	const struct profile *profile = graph->callees.profile;
	u64 printed = 0, left_out = 0, left_out_ns = 0;
	struct output *out = graph->out;
	int err = 0;

	vec__for_each(&profile->roots, root) {
		if (err || !profile__node(profile, root->node)->first_child)
			continue;
		if (graph->callees.work[root->node] < graph->least_work) {
			left_out++;
			left_out_ns += profile__node(profile, root->node)->stats.total_ns;
			continue;
		}
		if (!out->json)
			print_heading(root, !printed++, out);
		err = out->json ? print_json(graph, root) : print_text(graph, root);
	}
	if (left_out)
		strbuf__printf(
			&out->buf,
			"\n# left out: %s less busy process%s, with %s in all; try --merge\n",
			units__count(left_out).text, left_out == 1 ? "" : "es",
			units__short_time(left_out_ns).text);
	if (graph->callees.pruning.shortens)
		strbuf__puts(&out->buf, "# shortened to fit; --min-percent 0 shows all\n");
	return err ?: output__flush(out);
}

struct tree_size {
	u64 work;
	size_t rows;
};

static int busiest_first(const void *left, const void *right)
{
	const struct tree_size *a = left, *b = right;

	return COMPARE(b->work, a->work);
}

static size_t count_rows(const struct graph *graph, const struct section *section,
			 const struct profile_root *root)
{
	scoped(pruned__free) struct pruned pruned = {};

	if (section->profile)
		pruned = prune(graph, section, root);
	return pruned.shown.len;
}

/*
 * Sets `least_work` to keep the trees that fit, and one at least. Returns the rows of them all, and
 * in `kept_rows` of those.
 */
static size_t choose_trees(struct graph *graph, size_t *kept_rows)
{
	scoped(vec__release) VEC(struct tree_size) trees = {};
	size_t rows = 0;

	vec__for_each(&graph->callees.profile->roots, root) {
		size_t own_rows = count_rows(graph, &graph->callees, root) +
				  count_rows(graph, &graph->callers, root);

		if (profile__node(graph->callees.profile, root->node)->first_child)
			vec__push(&trees, (struct tree_size){ graph->callees.work[root->node],
							      own_rows + FRAME_ROWS });
	}
	vec__sort(&trees, busiest_first);
	vec__for_each(&trees, tree) {
		rows += tree->rows;
		if (rows <= FEW_SCREENS || tree == trees.items) {
			graph->least_work = tree->work;
			*kept_rows = rows;
		}
	}
	return rows;
}

static void set_limit(struct graph *graph, u64 min_ns, enum shortening shortens)
{
	graph->callees.pruning.min_ns = graph->callers.pruning.min_ns = MAX(min_ns, 1);
	graph->callees.pruning.shortens = graph->callers.pruning.shortens = shortens;
}

/* One limit for all trees, so that those of idle processes shrink most. */
static void fit_screens(struct graph *graph)
{
	static const u64 fractions[] = { 1000, 500, 200, 100, 50, 20 };
	size_t kept_rows = 0;
	u64 busiest = 0;

	vec__for_each(&graph->callees.profile->roots, root)
		busiest = MAX(busiest, graph->callees.work[root->node]);
	for (size_t i = 0;
	     choose_trees(graph, &kept_rows) > FEW_SCREENS && i < ARRAY_SIZE(fractions); i++)
		set_limit(graph, busiest / fractions[i], SHORTEN_LIBRARIES);
	/* Only depth can still be too much, as in a recursion. */
	if (kept_rows > FEW_SCREENS) {
		set_limit(graph, graph->callees.pruning.min_ns, SHORTEN_ALL);
		choose_trees(graph, &kept_rows);
	}
}

/* Takes the profile over. */
static struct profile *merge_processes(struct profile *apart)
{
	struct profile *merged = profile__new_like(apart);

	vec__for_each(&apart->roots, root)
		*root = (struct profile_root){ root->node, ALL_PROCESSES,
					       .label = "all processes" };
	profile__merge(merged, apart);
	profile__free(apart);
	return merged;
}

/* Takes the profile over. */
static struct section new_section(const struct graph *graph, struct profile *profile)
{
	struct section section = { .profile = graph->opts->merge ? merge_processes(profile)
								 : profile };

	filter__mark_profile(graph->filter, section.profile);
	profile__sort(section.profile);
	section.work = work__by_node(section.profile);
	return section;
}

static struct profile *callers_of_matches(const struct filter *filter, const struct profile *whole)
{
	struct focus focus = { .chooses = is_match, .context = filter };
	struct filter folding = { .only = filter->only, .libcalls = filter->libcalls };
	cleanup(profile__free) struct profile *callers = focus__callers(&focus, whole);

	return filter__profile(&folding, callers);
}

static void section__free(struct section *section)
{
	profile__free_guard(&section->profile);
	free(section->work);
}

int graph__print(const struct profile *profile, const struct filter *filter,
		 const struct graph_opts *opts, struct output *out)
{
	struct graph graph = { filter, opts, .out = out };
	struct filter wider = filter__keeping_callers(filter);
	int err;

	graph.callees = new_section(&graph, filter__profile(filter, profile));
	if (filter->only.len) {
		graph.whole = new_section(&graph, filter__profile(&wider, profile));
		graph.callers =
			new_section(&graph, callers_of_matches(filter, graph.whole.profile));
	}
	if (!out->json)
		graph.callees.pruning.ranks = graph.callees.work;
	if (!out->json && !opts->has_min_percent && filter->libcalls != LIBCALLS_NEST)
		fit_screens(&graph);
	err = print_trees(&graph) ?: net__explain(profile, out);
	section__free(&graph.callees);
	section__free(&graph.whole);
	section__free(&graph.callers);
	return err;
}
