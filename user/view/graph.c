// SPDX-License-Identifier: MIT
#include "view/graph.h"

#include "model/focus.h"
#include "view/table.h"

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
};

enum {
	SELF_COLUMN = 1,
	FUNCTION_COLUMN = 7
};

static const struct function *function_at(const struct profile *profile, node_ref ref)
{
	return catalog__function(profile->catalog, profile__node(profile, ref)->function);
}

static bool is_match(const void *filter, const struct function *function)
{
	return filter__verdict(filter, function) & VERDICT_ONLY;
}

static struct table *tabulate(const struct profile *profile, node_ref top)
{
	struct table *table = table__new(columns, ARRAY_SIZE(columns));
	u32 depth = 0;

	for (node_ref ref = top; (ref = profile__next(profile, top, ref, &depth));) {
		const struct node_stats *stats = &profile__node(profile, ref)->stats;
		const struct function *function = function_at(profile, ref);
		struct node_stats self = profile__self(profile, ref);
		const union cell cells[ARRAY_SIZE(columns)] = {
			{ stats->total_ns }, { self.total_ns },		 { stats->off_cpu_ns },
			{ stats->calls },    { stats->resumes },	 { stats->samples },
			{ self.samples },    { .text = function->name }, { .text = function->file },
			{ function->line },
		};

		table__add(table, cells)->depth = depth - 1;
	}
	return table;
}

/* With `matches`, only the outermost nodes that it matches are printed. */
static int print_nodes(const struct profile *profile, const struct profile_root *root,
		       const char *section, const struct filter *matches, struct output *out)
{
	cleanup(table__free) struct table *table = tabulate(profile, root->node);
	scoped(vec__release) VEC(const char *) path = {};
	u32 depth = 0, matched_depth = UINT32_MAX;
	node_ref ref = root->node;

	vec__for_each(&table->rows, row) {
		struct json json;

		ref = profile__next(profile, root->node, ref, &depth);
		*vec__slot(&path, row->depth) = row->cells[FUNCTION_COLUMN].text;
		if (matches && depth > matched_depth)
			continue;
		matched_depth = matches && is_match(matches, function_at(profile, ref))
					? depth
					: UINT32_MAX;
		if (matches && matched_depth != depth)
			continue;

		json = json__open_line(&out->buf, "node");
		json__uint(&json, "pid", root->pid);
		if (section)
			json__string(&json, "section", section);
		json__open_array(&json, "path");
		for (size_t i = 0; i < depth; i++)
			json__string(&json, NULL, path.items[i]);
		json__close_array(&json);
		table__put_json(table, row->cells, &json);
		json__close_line(&json);
		if (output__commit(out))
			break;
	}
	return output__flush(out);
}

static void print_heading(const struct profile_root *root, bool first, struct output *out)
{
	output__color_on(out, COLOR_CYAN);
	strbuf__printf(&out->buf, "%s# pid %u", first ? "" : "\n", root->pid);
	if (root->tid)
		strbuf__printf(&out->buf, ", tid %u", root->tid);
	if (root->label[0]) {
		strbuf__puts(&out->buf, ": ");
		output__put(out, COLOR_NONE, root->label);
	}
	output__color_off(out, COLOR_CYAN);
	strbuf__putc(&out->buf, '\n');
}

/* The views of one selection; all but `callees` are NULL without -F. */
struct graph {
	const struct filter *filter;
	struct profile *callees, *whole, *callers;
};

static int print_text(const struct graph *graph, const struct profile_root *root,
		      struct output *out)
{
	cleanup(table__free) struct table *callees = tabulate(graph->callees, root->node);

	if (graph->callers) {
		node_ref top = profile__root(graph->callers, root->pid, root->tid)->node;
		cleanup(table__free) struct table *callers = tabulate(graph->callers, top);
		int err;

		callers->columns.items[SELF_COLUMN].title = NULL;
		callers->columns.items[FUNCTION_COLUMN].title = "FUNCTION, AND ITS CALLERS";
		callees->columns.items[FUNCTION_COLUMN].title = "FUNCTION, AND ITS CALLEES";
		err = table__print(callers, out);
		if (err)
			return err;
		strbuf__putc(&out->buf, '\n');
	}
	return table__print(callees, out);
}

static int print_json(const struct graph *graph, const struct profile_root *root,
		      struct output *out)
{
	if (!graph->whole)
		return print_nodes(graph->callees, root, NULL, NULL, out);
	return print_nodes(graph->whole, profile__root(graph->whole, root->pid, root->tid),
			   "callers", graph->filter, out)
		       ?: print_nodes(graph->callees, root, "callees", NULL, out);
}

int graph__print(const struct profile *profile, const struct filter *filter, struct output *out)
{
	struct focus focus = { .chooses = is_match, .context = filter };
	struct filter wider = filter__keeping_callers(filter);
	cleanup(profile__free) struct profile *callees = filter__profile(filter, profile);
	cleanup(profile__free) struct profile *whole =
		filter->only.len ? filter__profile(&wider, profile) : NULL;
	cleanup(profile__free) struct profile *callers =
		whole ? focus__callers(&focus, whole) : NULL;
	struct graph graph = { filter, callees, whole, callers };
	size_t printed = 0;
	int err = 0;

	profile__sort(callees);
	if (whole) {
		profile__sort(whole);
		profile__sort(callers);
	}
	vec__for_each(&callees->roots, root) {
		if (err || !profile__node(callees, root->node)->first_child)
			continue;
		if (!out->json)
			print_heading(root, !printed++, out);
		err = out->json ? print_json(&graph, root, out) : print_text(&graph, root, out);
	}
	return err;
}
