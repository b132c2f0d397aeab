// SPDX-License-Identifier: MIT
/* The tree of imports. Each event comes when its import ends, so children come before parents. */
#include "base/alloc.h"
#include "view/report/report.h"

/* Imports are numbered from 1, in order of arrival. */
struct module {
	struct import_event import;
	u32 pid;
	u64 self_ns;
	u32 parent, first_child, next_sibling;
	u32 earlier; /* the thread's previous import that has no parent yet */
};

struct imports {
	struct sink sink;
	struct catalog *catalog;
	VEC(struct module) modules;
	struct hashmap latest; /* by tid */
	bool many_processes;
};

static void add_import(struct imports *imports, const struct event *event)
{
	struct hashmap_entry *latest = hashmap__slot(&imports->latest, event->tid);
	struct module module = { event->import, event->pid, event->import.duration_ns,
				 .earlier = latest->value };
	struct module *all = imports->modules.items;

	while (module.earlier && all[module.earlier].import.depth > module.import.depth) {
		struct module *child = &all[module.earlier];

		child->parent = imports->modules.len;
		child->next_sibling = module.first_child;
		module.first_child = module.earlier;
		module.self_ns -= MIN(module.self_ns, child->import.duration_ns);
		module.earlier = child->earlier;
	}
	module.import.module = catalog__add_string(imports->catalog, event->import.module);
	latest->value = imports->modules.len;
	vec__push(&imports->modules, module);
	imports->many_processes |= event->pid != imports->modules.items[1].pid;
}

static int push(struct sink *sink, const struct event *event)
{
	struct imports *imports = container_of(sink, struct imports, sink);

	if (event->kind == EVENT_IMPORT)
		add_import(imports, event);
	else if (event->kind == EVENT_EXIT || event->kind == EVENT_EXEC)
		hashmap__remove(&imports->latest, event->tid);
	return 0;
}

static void release(struct sink *sink)
{
	struct imports *imports = container_of(sink, struct imports, sink);

	vec__free(&imports->modules);
	hashmap__drop(&imports->latest);
	free(imports);
}

static struct sink *new_imports(struct catalog *catalog)
{
	static const struct sink_ops ops = { .push = push, .free = release };
	struct imports *imports = xnew(struct imports);

	imports->sink.ops = &ops;
	imports->catalog = catalog;
	vec__push(&imports->modules, (struct module){});
	return &imports->sink;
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

static void add_tree(struct table *table, const struct module *all, u32 at)
{
	for (u32 depth = 0;;) {
		const struct module *module = &all[at];
		const union cell cells[ARRAY_SIZE(columns)] = {
			{ module->pid },
			{ module->import.duration_ns },
			{ module->self_ns },
			{ module->import.compile_ns },
			{ .text = module->import.module },
			{ .text = note_on(module) },
			{ .text = all[module->parent].import.module },
			{ depth },
		};

		table__add(table, cells)->depth = depth;
		if (module->first_child) {
			at = module->first_child;
			depth++;
			continue;
		}
		for (; depth && !all[at].next_sibling; depth--)
			at = all[at].parent;
		if (!depth)
			return;
		at = all[at].next_sibling;
	}
}

static struct table *by_import(struct sink *sink)
{
	const struct imports *imports = container_of(sink, struct imports, sink);
	struct table *table = table__new(columns, ARRAY_SIZE(columns));

	if (!imports->many_processes)
		table->columns.items[0].title = NULL;
	for (u32 at = 1; at < imports->modules.len; at++)
		if (!imports->modules.items[at].parent)
			add_tree(table, imports->modules.items, at);
	return table;
}

const struct report_kind report_by_import = { "import", EXTRA_IMPORT, .new_sink = new_imports,
					      .of_sink = by_import };
