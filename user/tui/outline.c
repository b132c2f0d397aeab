// SPDX-License-Identifier: MIT
#include "tui/outline.h"

#include "base/alloc.h"
#include "model/focus.h"
#include "tui/metric.h"
#include "tui/terminal.h"

#define INDENT		2
#define MIN_NAME_WIDTH	24
#define MIN_LEVELS	10
#define DEPTH_WIDTH	6
#define CALLERS_IN_VIEW 3
/* A library's inside starts unfolded if it has this much of its process's time. */
#define NOTABLE_SHARE (SHARE_WHOLE / 10)

struct outline_node {
	u32 depth;
	u32 root;     /* in the profile's roots */
	u32 position; /* in `order` */
	bool open;
	bool calls_own_code;
};

struct outline {
	struct page page;
	struct profile *profile;
	struct outline_node *branches; /* by node */
	VEC(node_ref) order;	       /* all nodes, each followed by those below it */
	VEC(node_ref) rows;	       /* those that no fold hides */
	bool upwards;		       /* the first tree is one of callers */
	bool other_fields;

	/* Fitted to the window. A deep tree slides sideways, with the cursor. */
	size_t fields;
	u32 first_level, levels;
};

static struct outline *outline_of(const struct page *page)
{
	return container_of(page, struct outline, page);
}

static const char *name_at(const struct outline *outline, node_ref ref)
{
	const struct outline_node *branch = &outline->branches[ref];

	if (branch->depth)
		return profile__function(outline->profile, ref)->name;
	return outline->profile->roots.items[branch->root].label ?: "";
}

static const struct profile_root *root_at(const struct outline *outline, node_ref ref)
{
	return &outline->profile->roots.items[outline->branches[ref].root];
}

static u64 whole_ns(const struct outline *outline, node_ref ref)
{
	return profile__node(outline->profile, root_at(outline, ref)->node)->stats.total_ns;
}

static void list_rows(struct outline *outline, node_ref cursor)
{
	u32 shown_depth = 0;

	outline->rows.len = 0;
	vec__for_each(&outline->order, ref) {
		const struct outline_node *branch = &outline->branches[*ref];

		if (branch->depth > shown_depth)
			continue;
		shown_depth = branch->depth + branch->open;
		if (*ref == cursor)
			outline->page.cursor = outline->rows.len;
		vec__push(&outline->rows, *ref);
	}
	outline->page.len = outline->rows.len;
}

void outline__reveal(struct page *page, node_ref node)
{
	struct outline *outline = outline_of(page);

	for (node_ref ref = node; (ref = profile__node(outline->profile, ref)->parent);)
		outline->branches[ref].open = true;
	list_rows(outline, node);
}

static const enum metric *fields_of(const struct outline *outline)
{
	static const enum metric fields[][6] = {
		{ METRIC_TOTAL, METRIC_SELF, METRIC_CALLS, METRIC_TOTAL_SHARE },
		{ METRIC_MEAN, METRIC_P99, METRIC_MAX, METRIC_OFF_CPU },
		{ METRIC_TOTAL_SHARE, METRIC_SELF_SHARE, METRIC_SAMPLES },
		{ METRIC_TOTAL, METRIC_SELF, METRIC_OFF_CPU },
	};

	return fields[2 * (outline->profile->mode == CALLS_SAMPLED) + outline->other_fields];
}

static void draw_heading(struct page *page, struct line_writer *writer)
{
	struct outline *outline = outline_of(page);
	const enum metric *fields = fields_of(outline);
	u32 depth = page->len ? outline->branches[outline->rows.items[page->cursor]].depth : 0;
	int room = terminal__width() - MIN_NAME_WIDTH;
	size_t count = 0;

	for (; fields[count]; count++) {
		int indents = count ? MIN_LEVELS * INDENT : 0;

		if (metric__width(fields[count]) + indents > room)
			break;
		metric__draw_title(fields[count], writer, false);
		room -= metric__width(fields[count]);
	}
	line_writer__text(writer, STYLE_PLAIN, " FUNCTION");
	outline->fields = count;
	outline->levels = MAX(room / INDENT, 2);
	if (depth < outline->first_level || depth >= outline->first_level + outline->levels)
		outline->first_level = depth < outline->levels ? 0 : depth - outline->levels / 2;
}

/* The lines that tie a row to its parent, and its ancestors to their later children. */
static void draw_guides(const struct outline *outline, node_ref ref, struct line_writer *writer)
{
	u32 depth = outline->branches[ref].depth;
	struct line_writer at = *writer;

	if (depth < outline->first_level || depth > outline->first_level + outline->levels) {
		if (depth > outline->first_level)
			writer->x += MAX((int)outline->levels * INDENT - DEPTH_WIDTH, 0);
		line_writer__printf(writer, STYLE_DIM, "[%u] ", depth);
		return;
	}
	for (u32 level = depth; level > outline->first_level; level--) {
		const struct node *node = profile__node(outline->profile, ref);

		at.x = writer->x + (level - outline->first_level - 1) * INDENT;
		if (level == depth)
			line_writer__text(&at, STYLE_DIM,
					  node->next_sibling ? line_writer__glyph("├─", "|-")
							     : line_writer__glyph("└─", "`-"));
		else if (node->next_sibling)
			line_writer__text(&at, STYLE_DIM, line_writer__glyph("│", "|"));
		ref = node->parent;
	}
	writer->x += (depth - outline->first_level) * INDENT;
}

static void draw_row(const struct page *page, size_t row, struct line_writer *writer)
{
	const struct outline *outline = outline_of(page);
	node_ref ref = outline->rows.items[row];
	const struct outline_node *branch = &outline->branches[ref];
	const struct node *node = profile__node(outline->profile, ref);
	struct flat_row figures = { .stats = node->stats, .latency = node->latency };
	const char *name = name_at(outline, ref);
	struct metrics metrics;

	if (!outline->upwards || branch->root) {
		struct node_stats self = profile__self(outline->profile, ref);

		figures.self_ns = self.total_ns;
		figures.self_net = self.net;
	}
	metrics = metrics__of(&figures, whole_ns(outline, ref));
	for (size_t i = 0; i < outline->fields; i++)
		metric__draw(fields_of(outline)[i], writer, &metrics);

	writer->x++;
	draw_guides(outline, ref, writer);
	if (!node->first_child)
		line_writer__text(writer, STYLE_DIM,
				  branch->depth ? line_writer__glyph("─ ", "- ") : "  ");
	else if (branch->open)
		line_writer__text(writer, STYLE_DIM, line_writer__glyph("▾ ", "v "));
	else
		line_writer__text(writer, STYLE_ACCENT, line_writer__glyph("▸ ", "+ "));
	if (!branch->depth && !outline->upwards)
		line_writer__printf(writer, STYLE_ACCENT, "%u ", root_at(outline, ref)->pid);
	line_writer__cell(writer, page__style(page, name, branch->depth ? STYLE_PLAIN : STYLE_BOLD),
			  MIN(line_writer__measure(name), line_writer__room(writer)),
			  branch->depth ? FIT_TAIL : FIT_LEFT, name);
}

/* Folds or unfolds what is up to `levels` below the node. */
static void fold_below(struct outline *outline, node_ref top, u32 levels, bool open)
{
	u32 depth = 0;

	for (node_ref ref = top; (ref = profile__next(outline->profile, top, ref, &depth));)
		if (depth <= levels)
			outline->branches[ref].open = open;
	outline->branches[top].open = true;
}

static node_ref sibling(const struct outline *outline, int direction)
{
	const node_ref *rows = outline->rows.items;
	size_t from = outline->page.cursor;
	u32 depth = outline->branches[rows[from]].depth;

	for (size_t row = from + direction; row < outline->rows.len; row += direction)
		if (outline->branches[rows[row]].depth <= depth)
			return outline->branches[rows[row]].depth == depth ? rows[row] : 0;
	return 0;
}

static void on_key(struct page *page, int key)
{
	struct outline *outline = outline_of(page);
	node_ref here = outline->rows.items[page->cursor], to = 0;
	const struct node *node = profile__node(outline->profile, here);
	bool *open = &outline->branches[here].open;

	if (key == PRESS_ENTER || key == ' ')
		*open = !*open;
	else if ((key == PRESS_LEFT && *open && node->first_child) ||
		 (key == PRESS_RIGHT && !*open))
		*open = key == PRESS_RIGHT;
	else if (key == 'c' || key == 'e')
		fold_below(outline, here, 1, key == 'e');
	else if (key == 'C' || key == 'E')
		fold_below(outline, here, UINT32_MAX, key == 'E');
	else if (key == 'u' || key == PRESS_LEFT)
		to = node->parent;
	else if (key == 'l' || key == PRESS_RIGHT)
		to = node->first_child;
	else if (key == 'n' || key == 'p')
		to = sibling(outline, key == 'n' ? 1 : -1);
	else if (key == 'f')
		outline->other_fields = !outline->other_fields;
	outline__reveal(page, to ?: here);
}

static bool find(struct page *page, int direction)
{
	const struct outline *outline = outline_of(page);
	size_t len = outline->order.len;

	for (size_t steps = 1; steps <= len; steps++) {
		u32 from = outline->branches[outline->rows.items[page->cursor]].position;
		node_ref ref = outline->order.items[page__step(from, steps, direction, len)];

		if (prompt__matches(page->search, name_at(outline, ref))) {
			outline__reveal(page, ref);
			return true;
		}
	}
	return false;
}

static function_ref selected_function(const struct page *page)
{
	const struct outline *outline = outline_of(page);
	node_ref ref = outline->rows.items[page->cursor];

	return outline->branches[ref].depth ? profile__node(outline->profile, ref)->function : 0;
}

static void free_page(struct page *page)
{
	struct outline *outline = outline_of(page);

	profile__free(outline->profile);
	vec__free(&outline->order);
	vec__free(&outline->rows);
	free(outline->branches);
	free(outline);
}

/* At first the user's own code is in view, and so are the libraries that take much time. */
static void unfold_notable(struct outline *outline)
{
	for (size_t i = outline->order.len; i--;) {
		node_ref ref = outline->order.items[i];
		const struct node *node = profile__node(outline->profile, ref);
		struct outline_node *branch = &outline->branches[ref];
		enum origin origin = branch->depth
					     ? profile__function(outline->profile, ref)->origin
					     : ORIGIN_OWN;
		u64 share = metric__share(node->stats.total_ns, whole_ns(outline, ref));

		branch->open = outline->profile->unfolded || origin == ORIGIN_OWN ||
			       branch->calls_own_code ||
			       (origin == ORIGIN_LIBRARY && share >= NOTABLE_SHARE);
		if (origin == ORIGIN_OWN || branch->calls_own_code)
			outline->branches[node->parent].calls_own_code = true;
	}
}

struct page *outline__new(struct profile *profile)
{
	struct outline *outline = xnew(struct outline);

	profile__sort(profile);
	outline->page = (struct page){
		.draw_heading = draw_heading,
		.draw_row = draw_row,
		.key = on_key,
		.find = find,
		.function = selected_function,
		.free = free_page,
	};
	outline->profile = profile;
	outline->branches = xcalloc(profile->nodes.len + 1, sizeof(struct outline_node));
	for (u32 root = 0; root < profile->roots.len; root++) {
		node_ref top = profile->roots.items[root].node;
		u32 depth = 0;

		for (node_ref ref = top; ref; ref = profile__next(profile, top, ref, &depth)) {
			outline->branches[ref] = (struct outline_node){
				.depth = depth, .root = root, .position = outline->order.len
			};
			vec__push(&outline->order, ref);
		}
	}
	unfold_notable(outline);
	list_rows(outline, 0);
	return &outline->page;
}

/* Adds the trees of all processes as one, and frees them. */
static void graft(struct profile *into, struct profile *trees, const char *label)
{
	vec__for_each(&trees->roots, root)
		*root = (struct profile_root){ root->node, .tid = into->roots.len, .label = label };
	profile__merge(into, trees);
	profile__free(trees);
}

static struct profile *relatives_of(const struct profile *profile, function_ref function)
{
	struct profile *relatives = profile__new_like(profile);
	struct focus focus = { .function = function };

	graft(relatives, focus__callers(&focus, profile), "Callers, from the nearest outwards");
	graft(relatives, focus__callees(&focus, profile), "Callees");
	return relatives;
}

struct page *outline__around(const struct profile *profile, function_ref function)
{
	struct outline *outline = outline_of(outline__new(relatives_of(profile, function)));
	node_ref callers = outline->order.items[0];

	outline->upwards = true;
	fold_below(outline, callers, UINT32_MAX, false);
	fold_below(outline, callers, CALLERS_IN_VIEW, true);
	list_rows(outline, profile__node(outline->profile, callers)->first_child);
	return &outline->page;
}
