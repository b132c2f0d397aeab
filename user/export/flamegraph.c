// SPDX-License-Identifier: MIT
#include "export/flamegraph.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "export/formats.h"

#define HEADER_PX 50
#define ROW_PX	  18
/* A browser chokes on millions of elements, so frames with less of the whole are left out. */
#define LEAST_SHARE 1e-5
/* Until the script has measured the window. */
#define LEAST_LABELLED_SHARE 0.02

extern const char flamegraph_script[];
__asm__(".pushsection .rodata\n"
	"flamegraph_script: .incbin \"user/export/flamegraph.js\"\n"
	".byte 0\n"
	".popsection");

static const char style[] = "<style>\n"
			    "text, input { font: 12px sans-serif }\n"
			    "#title { font-size: 15px; font-weight: bold }\n"
			    "#reset { fill: #0645ad }\n"
			    "#reset, #frames > svg { cursor: pointer }\n"
			    "#frames rect { stroke: white; stroke-width: 0.5 }\n"
			    "#frames rect:hover { stroke: black }\n"
			    "#frames text { pointer-events: none }\n"
			    ".hidden, .narrow text { display: none }\n"
			    ".caller { opacity: 0.55 }\n"
			    ".match rect { fill: #e45ce4 }\n"
			    "</style>\n";

static const char controls[] =
	"<g id=\"controls\" class=\"hidden\">\n"
	"<text id=\"details\" x=\"8\" y=\"42\"/>\n"
	"<svg x=\"100%\" overflow=\"visible\">\n"
	"<text id=\"reset\" x=\"-400\" y=\"20\">Reset zoom</text>\n"
	"<text id=\"matched\" x=\"-216\" y=\"20\" text-anchor=\"end\"/>\n"
	"<foreignObject x=\"-208\" y=\"2\" width=\"204\" height=\"28\">"
	"<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" placeholder=\"Search (/)\" "
	"style=\"width: 190px\"/></foreignObject>\n"
	"</svg></g>\n";

/* One frame of the picture. It covers [start, start + weight) of the whole. */
struct box {
	node_ref node;			 /* 0 for the whole */
	const struct profile_root *root; /* if the node is one */
	u32 depth;
	u64 start, weight;
	const char *name;
};

typedef VEC(struct box) box_list;

struct flame {
	const struct profile *profile;
	enum flame_unit unit;
	box_list boxes; /* callers first, then from left to right */
	u32 max_depth;
};

static struct box box_of(const struct flame *flame, node_ref ref, const struct profile_root *root)
{
	const struct node *node = profile__node(flame->profile, ref);

	return (struct box){
		.node = ref,
		.root = root,
		.weight = flame->unit == FLAME_TIME ? node->stats.total_ns : node->stats.samples,
		.name = root ? "" : profile__function(flame->profile, ref)->name,
	};
}

static int by_name(const void *left, const void *right)
{
	const struct box *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->node, b->node);
}

static void list_children(const struct flame *flame, node_ref parent, box_list *children)
{
	const struct profile *profile = flame->profile;

	children->len = 0;
	if (!parent)
		vec__for_each(&profile->roots, root)
			vec__push(children, box_of(flame, root->node, root));
	else
		for (node_ref ref = profile__node(profile, parent)->first_child; ref;
		     ref = profile__node(profile, ref)->next_sibling)
			vec__push(children, box_of(flame, ref, NULL));
	vec__sort(children, by_name);
}

static void lay_out(struct flame *flame)
{
	scoped(vec__release) box_list pending = {};
	scoped(vec__release) box_list children = {};
	struct box whole = { .name = "all" };

	list_children(flame, 0, &children);
	vec__for_each(&children, child)
		whole.weight += child->weight;
	vec__push(&pending, whole);
	while (pending.len) {
		struct box box = pending.items[--pending.len];
		u64 used = 0;

		vec__push(&flame->boxes, box);
		flame->max_depth = MAX(flame->max_depth, box.depth);
		list_children(flame, box.node, &children);
		vec__for_each(&children, child) {
			/* After lost events, a caller may be known for less time than its callees.
			 */
			child->weight = MIN(child->weight, box.weight - used);
			child->start = box.start + used;
			child->depth = box.depth + 1;
			used += child->weight;
		}
		for (size_t i = children.len; i--;)
			if ((double)children.items[i].weight > LEAST_SHARE * (double)whole.weight)
				vec__push(&pending, children.items[i]);
	}
}

/* XML 1.0 has no way to write most control characters, U+FFFE or U+FFFF. */
static void put_xml(struct strbuf *out, const char *text)
{
	scoped(strbuf__free) struct strbuf printable = {};

	text__put_printable(&printable, text);
	for (const char *c = strbuf__str(&printable); *c; c++) {
		if (strchr("<>&", *c)) {
			strbuf__printf(out, "&#%d;", *c);
		} else if (text__starts_with(c, "\ufffe") || text__starts_with(c, "\uffff")) {
			strbuf__puts(out, text__starts_with(c, "\ufffe") ? "\\ufffe" : "\\uffff");
			c += strlen("\uffff") - 1;
		} else {
			strbuf__putc(out, *c);
		}
	}
}

/* The hue tells whose code it is; the name picks a shade, the same in every graph. */
static void put_colour(struct strbuf *out, const struct function *function)
{
	static const u32 hues[NR_FRAME_KINDS] = {
		[FRAME_PYTHON] = 195,
		[FRAME_BUILTIN] = 150,
		[FRAME_NATIVE] = 85,
		[FRAME_KERNEL] = 0,
	};
	u32 hash = 0;

	if (!function) {
		strbuf__puts(out, "#ddd");
		return;
	}
	for (const char *c = function->name; *c; c++)
		hash = hash * 31 + (u8)*c;
	strbuf__printf(out, "hsl(%u,80%%,%u%%)",
		       hash % 20 + (function->origin == ORIGIN_OWN ? 28 : hues[function->kind]),
		       68 + hash / 20 % 12);
}

static void put_weight(struct strbuf *out, enum flame_unit unit, u64 weight)
{
	if (unit == FLAME_SAMPLES)
		strbuf__printf(out, "%s samples", units__count(weight).text);
	else
		strbuf__puts(out,
			     (unit == FLAME_TIME ? units__short_time : units__size)(weight).text);
}

static void put_box(struct strbuf *out, const struct flame *flame, const struct box *box)
{
	const struct node *node =
		box->node && !box->root ? profile__node(flame->profile, box->node) : NULL;
	const struct function *function =
		node ? profile__function(flame->profile, box->node) : NULL;
	double whole = (double)MAX(flame->boxes.items[0].weight, 1);
	double share = box->node ? (double)box->weight / whole : 1;
	scoped(strbuf__free) struct strbuf label = {};

	if (box->root)
		aggregate__put_root(&label, box->root);
	strbuf__puts(&label, box->name);
	strbuf__printf(out,
		       "<svg x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%u\" "
		       "data-start=\"%" PRIu64 "\" data-weight=\"%" PRIu64 "\"%s><title>",
		       100 * (double)box->start / whole, HEADER_PX + box->depth * ROW_PX,
		       100 * share, ROW_PX, box->start, box->weight,
		       share < LEAST_LABELLED_SHARE ? " class=\"narrow\"" : "");
	put_xml(out, label.data);
	strbuf__puts(out, ": ");
	put_weight(out, flame->unit, box->weight);
	strbuf__printf(out, ", %.2f%%", 100 * share);
	if (function && *function->file) {
		strbuf__puts(out, ", ");
		put_xml(out, function->file);
		if (node->line || function->line)
			strbuf__printf(out, ":%u", node->line ?: function->line);
	}
	strbuf__puts(out, "</title><rect width=\"100%\" height=\"100%\" fill=\"");
	put_colour(out, function);
	strbuf__puts(out, "\"/><text x=\"3\" y=\"13\">");
	put_xml(out, label.data);
	strbuf__puts(out, "</text></svg>\n");
}

static void put_header(struct strbuf *out, const struct flame *flame, const char *title)
{
	strbuf__printf(out,
		       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		       "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\" "
		       "style=\"background: white\">\n%s<text id=\"title\" x=\"8\" y=\"20\">",
		       HEADER_PX + (flame->max_depth + 2) * ROW_PX, style);
	put_xml(out, title);
	strbuf__printf(out, "</text>\n%s<g id=\"frames\">\n", controls);
}

int flamegraph__write(const struct profile *profile, enum flame_unit unit, const char *title,
		      FILE *out)
{
	scoped(spool__free) struct spool spool = { .file = out };
	struct flame flame = { .profile = profile, .unit = unit };

	lay_out(&flame);
	put_header(&spool.buf, &flame, title);
	for (size_t i = 0; i < flame.boxes.len && !spool__drain(&spool); i++)
		put_box(&spool.buf, &flame, &flame.boxes.items[i]);
	strbuf__printf(&spool.buf, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
		       flamegraph_script);
	vec__free(&flame.boxes);
	return spool__flush(&spool);
}

int flamegraph__export(const struct aggregate *aggregate, struct spool *spool)
{
	cleanup(free) char *title = aggregate__describe(aggregate);
	enum flame_unit unit = aggregate__counts_samples(aggregate) ? FLAME_SAMPLES : FLAME_TIME;

	return flamegraph__write(aggregate->profile, aggregate->in_bytes ? FLAME_BYTES : unit,
				 title, spool->file);
}
