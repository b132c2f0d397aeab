// SPDX-License-Identifier: MIT
/* Makes a plan: identifies the interpreter, then tries each method in turn. */
#include "base/alloc.h"
#include "base/error.h"
#include "python/plan/planner.h"

/* tp_dealloc follows tp_name, tp_basicsize and tp_itemsize. */
#define DEALLOC_AFTER_NAME (3 * sizeof(u64))

static const struct {
	const char *name;
	int (*use)(struct planner *planner);
} sources[NR_SOURCES] = {
	[SOURCE_NONE] = { .name = "none" },
	[SOURCE_USDT] = { "usdt", planner__use_usdt },
	[SOURCE_EVAL_LOOP] = { "eval-loop", planner__use_eval_loop },
	[SOURCE_OPCODES] = { "opcodes", planner__use_opcodes },
};

const char *probe_source__name(enum probe_source source)
{
	return sources[source].name;
}

/* Functions, since a program that only links to libpython can have copies of its data. */
bool plan__is_interpreter(struct elf_file *elf)
{
	return elf_file__symbol_address(elf, "Py_GetVersion") && planner__find_eval(elf);
}

u64 plan__deallocator(const struct plan *plan, struct elf_file *elf, const char *type_name)
{
	u64 type = elf_file__symbol_address(elf, type_name);

	return type ? elf_file__pointer(elf, type + plan->layout.type_name + DEALLOC_AFTER_NAME)
		    : 0;
}

static int add_code_free_site(struct planner *planner)
{
	u64 function = plan__deallocator(planner->plan, planner->elf, "PyCode_Type");
	struct site_meaning meaning = { ROLE_CODE_FREE, .reg = planner->plan->isa->arguments[0] };

	if (!function)
		return fail(-ENOTSUP, "the file has no symbol PyCode_Type");
	return planner__add_entry_site(planner, function, meaning, "code_dealloc");
}

static void note_loop(struct planner *planner)
{
	typeof(planner->plan->loop) *loop = &planner->plan->loop;

	listing__for_each(planner->code, insn) {
		if (!loop->len || vec__last(loop)->end != insn->address)
			vec__push(loop, (struct code_range){ .start = insn->address });
		vec__last(loop)->end = insn->next;
	}
}

bool plan__in_loop(const struct plan *plan, u64 address)
{
	vec__for_each(&plan->loop, range)
		if (address >= range->start && address < range->end)
			return true;
	return false;
}

/*
 * USDT is tried even if nobody asked for it, so that the plan can say what it lacks. It is never
 * chosen unasked: while its probes are on, the target encodes each file name as UTF-8, and raises
 * an exception if it cannot.
 */
static void try_source(struct planner *planner, enum probe_source source, enum probe_source wish)
{
	struct plan *plan = planner->plan;
	size_t nr_sites = plan->sites.len;
	int err = sources[source].use(planner) ?: add_code_free_site(planner);

	if (!err && source == SOURCE_USDT && wish != source)
		err = fail(-ENOTSUP,
			   "it makes the target fail in code whose file name is not UTF-8");
	if (err) {
		plan->rejected[source] = xstrdup(error__message());
		plan->sites.len = nr_sites;
	} else {
		plan->source = source;
	}
}

int plan__make(struct elf_file *elf, enum probe_source wish, struct plan **result)
{
	cleanup(plan__free) struct plan *plan = xnew(struct plan);
	cleanup(listing__free) struct listing *code = listing__new(elf);
	struct planner planner = {
		.elf = elf, .plan = plan, .code = code, .eval = planner__find_eval(elf)
	};
	int err;

	if (!plan__is_interpreter(elf))
		return fail(-ENOEXEC,
			    elf_file__symbol_address(elf, "pypy_main_startup")
				    ? "the file holds PyPy, and only CPython can be traced"
				    : "the file holds no CPython interpreter");
	plan->isa = elf_file__isa(elf);
	err = planner__identify(&planner);
	if (err)
		return err;
	planner__allow_for_mutexes(&planner);
	for (enum probe_source source = SOURCE_USDT; source < NR_SOURCES; source++)
		if (wish == SOURCE_NONE || wish == source)
			try_source(&planner, source, wish);
	if (plan->source == SOURCE_OPCODES)
		note_loop(&planner);
	planner__find_results(&planner);
	planner__plan_patch(&planner);
	*result = take(plan);
	return 0;
}

void plan__free(struct plan *plan)
{
	for (int source = 0; source < NR_SOURCES; source++)
		free(plan->rejected[source]);
	free(plan->patch.obstacle);
	vec__free(&plan->patch.spec.stubs);
	vec__free(&plan->sites);
	vec__free(&plan->loop);
	free(plan);
}
