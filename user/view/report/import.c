// SPDX-License-Identifier: MIT
/* The tree of imports. Each event comes when its import ends, so children come before parents. */
#include "base/alloc.h"
#include "view/report/report.h"

struct module {
	struct import_event import;
	u32 pid;
	u64 self_ns;
	struct module *parent, *first_child, *next_sibling;
	struct module *earlier; /* the thread's previous import that has no parent yet */
};

struct importer {
	struct open_thread thread;
	struct module *latest;
};

static void gather(struct groups *groups, const struct event *event)
{
	struct importer *importer;
	struct module *module, *child;

	if (event->kind != EVENT_IMPORT)
		return;
	importer = (struct importer *)call_stacks__thread(&groups->call_stacks, event);
	module = xnew(struct module);
	*module = (struct module){ event->import, event->pid, event->import.duration_ns,
				   .earlier = importer->latest };
	while ((child = module->earlier) && child->import.depth > module->import.depth) {
		child->parent = module;
		child->next_sibling = module->first_child;
		module->first_child = child;
		module->self_ns -= MIN(module->self_ns, child->import.duration_ns);
		module->earlier = child->earlier;
	}
	module->import.module = catalog__add_string(groups->catalog, event->import.module);
	importer->latest = module;
	vec__push(&groups->listed, module);
}

static const struct column columns[] = {
	{ "pid", "PID", COLUMN_ID, 0 },
	{ "total_ns", "TOTAL", COLUMN_TIME, COLUMN_SUM },
	{ "self_ns", "SELF", COLUMN_TIME, COLUMN_SUM },
	{ "compile_ns", "COMPILE", COLUMN_TIME, COLUMN_OPTIONAL },
	{ "module", "MODULE", COLUMN_TEXT, COLUMN_KEY | COLUMN_INDENTED },
	{ "note", "NOTE", COLUMN_TEXT, COLUMN_OPTIONAL },
	{ "parent", NULL, COLUMN_TEXT, 0 },
	{ "depth", NULL, COLUMN_ID, 0 },
};

static const char *note_on(const struct module *module)
{
	if (module->import.failed)
		return "failed";
	return module->import.compile_ns > module->self_ns / 2 ? "mostly compiling" : NULL;
}

static void add_tree(struct table *table, const struct module *module)
{
	for (u32 depth = 0;;) {
		const union cell cells[ARRAY_SIZE(columns)] = {
			{ module->pid },
			{ module->import.duration_ns },
			{ module->self_ns },
			{ module->import.compile_ns },
			{ .text = module->import.module },
			{ .text = note_on(module) },
			{ .text = module->parent ? module->parent->import.module : NULL },
			{ depth },
		};

		table__add(table, cells)->depth = depth;
		if (module->first_child) {
			module = module->first_child;
			depth++;
			continue;
		}
		for (; depth && !module->next_sibling; depth--)
			module = module->parent;
		if (!depth)
			return;
		module = module->next_sibling;
	}
}

static struct table *by_import(const struct groups *groups)
{
	struct table *table = table__new(columns, ARRAY_SIZE(columns));
	bool many_processes = false;

	vec__for_each(&groups->listed, each) {
		const struct module *module = *each, *first = groups->listed.items[0];

		many_processes |= module->pid != first->pid;
		if (!module->parent)
			add_tree(table, module);
	}
	if (!many_processes)
		table->columns.items[0].title = NULL;
	return table;
}

const struct report_kind report_by_import = { "import", EXTRA_IMPORT, .of_groups = by_import,
					      .gathering = { gather, .thread_size = sizeof(
									     struct importer) } };
