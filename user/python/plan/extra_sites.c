// SPDX-License-Identifier: MIT
/* Where an interpreter collects garbage, imports, compiles and raises. */
#include "python/plan/extra_sites.h"

#include "base/error.h"
#include "base/text.h"
#include "elf/sites.h"
#include "python/plan/finder.h"

#define COMPILE_DOC "compile($module"

/* The entry of a function and all of its exits, where the operand is its result. */
static int add_span(struct finder *finder, u64 function, u8 begin, struct site_operand operand,
		    u8 end)
{
	scoped(vec__release) address_vec exits = {};
	struct extra_site entry = { .role = begin, .operand = operand };
	int err = elf_file__entry_site(finder->elf, function, &entry.offset)
			  ?: elf_file__exit_sites(finder->elf, function, &exits);

	vec__push(finder->sites, entry);
	vec__for_each(&exits, offset)
		vec__push(finder->sites,
			  (struct extra_site){ *offset, .role = end,
					       .operand.reg = finder->plan->isa->result });
	return err;
}

static int add_usdt(struct finder *finder, const char *name, u8 role)
{
	size_t len = finder->sites->len;
	struct elf_usdt usdt;

	for (size_t cursor = 0; elf_file__next_usdt(finder->elf, &cursor, &usdt);) {
		struct extra_site site = { .role = role, .emulated = true };
		struct operand argument = finder->plan->isa->usdt_argument(usdt.arguments);
		int err;

		if (strcmp(usdt.provider, "python") != 0 || strcmp(usdt.name, name) != 0)
			continue;
		err = elf_file__usdt_site(finder->elf, &usdt, &site.offset, &site.semaphore);
		if (err)
			return err;
		site.operand = (struct site_operand){ argument.reg, argument.kind == OPERAND_FIELD,
						      argument.kind ? (s32)argument.value : -1 };
		vec__push(finder->sites, site);
	}
	return finder->sites->len > len ? 0 : -ENOENT;
}

/* A copy that the compiler has specialised, such as collect.constprop.0. */
static u64 find_clone(struct elf_file *elf, const char *name)
{
	struct elf_symbol symbol;

	for (size_t cursor = 0; elf_file__next_symbol(elf, &cursor, &symbol);)
		if (text__starts_with(symbol.name, name) && symbol.name[strlen(name)] == '.' &&
		    !strstr(symbol.name, ".cold") && !strstr(symbol.name, ".part"))
			return symbol.address;
	return 0;
}

static int find_gc(struct finder *finder)
{
	const struct py_version *version = &finder->plan->version;
	const char *name = py_version__since(version, 10) ? "gc_collect_main" : "collect";
	struct site_operand generation =
		operand__in(finder->plan->isa->arguments[py_version__since(version, 8)]);
	int err = add_usdt(finder, "gc__start", ROLE_GC_BEGIN)
			  ?: add_usdt(finder, "gc__done", ROLE_GC_END);
	u64 function = elf_file__symbol_address(finder->elf, name);

	if (err != -ENOENT)
		return err;
	if (!function && (function = find_clone(finder->elf, name)))
		generation = operand__constant(-1);
	/* The incremental collector of early 3.14. */
	function = function ?: elf_file__symbol_address(finder->elf, "_PyGC_Collect");
	if (!function)
		return fail(-ENOTSUP, "the build has no USDT probes and no symbol %s", name);
	return add_span(finder, function, ROLE_GC_BEGIN, generation, ROLE_GC_END);
}

static int add_import_end(struct finder *finder, const struct insn *call)
{
	return finder__add_from(finder, call->next, ROLE_IMPORT_END,
				operand__in(finder->plan->isa->result));
}

/* Sets *jumps if one is a tail call, which returns to the function's own caller. */
static int add_method_calls(struct finder *finder, struct listing *code, bool *jumps)
{
	u64 by_name = elf_file__symbol_address(finder->elf, "PyObject_CallMethodObjArgs");
	u64 by_id = elf_file__symbol_address(finder->elf, "_PyObject_CallMethodIdObjArgs");
	int err = 0;

	listing__for_each(code, insn) {
		bool calls = insn->flow == FLOW_CALL;
		u64 callee =
			calls || listing__is_exit(code, insn) ? listing__callee(code, insn) : 0;

		if (err || !callee || (callee != by_name && callee != by_id))
			continue;
		*jumps |= !calls;
		err = finder__add(finder, insn, ROLE_IMPORT_BEGIN,
				  operand__in(finder->plan->isa->arguments[2]))
			      ?: calls ? add_import_end(finder, insn)
				       : 0;
	}
	return err;
}

static int add_method_calls_in_callee(struct finder *finder, struct listing *code,
				      const struct insn *call)
{
	cleanup(listing__free) struct listing *callee =
		listing__of_function(finder->elf, listing__callee(code, call));
	bool jumps = false;
	int err = callee ? add_method_calls(finder, callee, &jumps) : 0;

	return err || !jumps ? err : add_import_end(finder, call);
}

/* Python 2 imports in C, by a function that ends in tail calls: so its callers see the end. */
static int find_loads(struct finder *finder)
{
	u64 function = elf_file__symbol_address(finder->elf, "load_module");
	struct extra_site entry = { .role = ROLE_LOAD_BEGIN,
				    .operand.reg = finder->plan->isa->arguments[0] };
	scoped(vec__release) address_vec callers = {};
	int err;

	if (!function)
		return fail(-ENOTSUP, "the build has no symbol load_module");
	err = elf_file__entry_site(finder->elf, function, &entry.offset);
	vec__push(finder->sites, entry);
	elf_file__scan_callers(finder->elf, function, &callers);
	vec__for_each(&callers, address) {
		cleanup(listing__free) struct listing *code =
			listing__of_function(finder->elf, *address);
		const struct insn *call = code ? listing__at(code, *address) : NULL;

		if (!err && call && call->flow == FLOW_CALL)
			err = add_import_end(finder, call);
	}
	return err;
}

/*
 * What -X importtime measures is a call of importlib's _find_and_load(), which takes no symbol to
 * find. The USDT probes around it would make the target encode the name as UTF-8, which can raise.
 */
static int find_imports(struct finder *finder)
{
	static const char name[] = "PyImport_ImportModuleLevelObject";
	cleanup(listing__free) struct listing *code =
		listing__of_function(finder->elf, elf_file__symbol_address(finder->elf, name));
	bool jumps = false;
	int err;

	if (finder->plan->version.major == 2)
		return find_loads(finder);
	if (!code)
		return fail(-ENOTSUP, "the build has no function %s that can be decoded", name);
	err = add_method_calls(finder, code, &jumps);
	listing__for_each(code, insn)
		if (!err && insn->flow == FLOW_CALL)
			err = add_method_calls_in_callee(finder, code, insn);
	return err || finder->sites->len ? err : fail(-ENOTSUP, "%s does not call importlib", name);
}

static bool has_text(struct elf_file *elf, u64 address, const char *text, size_t size)
{
	struct reader bytes = elf_file__read(elf, address, size);

	return reader__left(&bytes) == size && !memcmp(bytes.at, text, size);
}

/* In a stripped file, by its PyMethodDef: name, function, flags and documentation. */
static u64 find_compile(struct elf_file *elf, struct elf_range data)
{
	struct reader words = elf_file__read_relocated(elf, data.start, data.end - data.start);

	for (u64 name = 0, function = 0; reader__left(&words) >= sizeof(u64);) {
		u64 flags = reader__u64(&words);
		struct reader doc = words;

		if (flags <= UINT8_MAX && elf_file__is_code(elf, function) &&
		    has_text(elf, name, "compile", sizeof("compile")) &&
		    has_text(elf, reader__u64(&doc), COMPILE_DOC, strlen(COMPILE_DOC)))
			return function;
		name = function;
		function = flags;
	}
	return 0;
}

static int add_compiler(struct finder *finder, u64 function)
{
	if (!function)
		return fail(-ENOTSUP, "the build does not show where it compiles");
	return add_span(finder, function, ROLE_COMPILE_BEGIN, operand__constant(0),
			ROLE_COMPILE_END);
}

static int find_compiling(struct finder *finder)
{
	struct elf_file *elf = finder->elf;
	u64 function = elf_file__symbol_address(elf, "builtin_compile");
	struct elf_range data;

	if (finder->plan->version.major == 2)
		return add_compiler(finder, elf_file__symbol_address(elf, "PyParser_ASTFromFile"))
			       ?: add_compiler(finder,
					       elf_file__symbol_address(elf, "PyAST_Compile"));
	for (size_t cursor = 0;
	     !function && elf_file__next_section(elf, SECTION_VARIABLES, &cursor, &data);)
		function = find_compile(elf, data);
	return add_compiler(finder, function);
}

static int add_first_argument(struct finder *finder, u64 function)
{
	u8 reg = finder->plan->isa->arguments[0];
	struct insn insn;

	return elf_file__entry_insn(finder->elf, function, 1U << reg, &insn)
		       ?: finder__add(finder, &insn, 0, operand__in(reg));
}

static int find_exceptions(struct finder *finder)
{
	u64 function = elf_file__symbol_address(finder->elf, "PyTraceBack_Here");
	scoped(vec__release) address_vec callers = {};

	elf_file__scan_callers(finder->elf, function, &callers);
	/* A library may call its own functions through the PLT. */
	if (!function || (!callers.len && elf_file__interp(finder->elf)))
		return fail(-ENOTSUP, "the build does not call PyTraceBack_Here");
	return add_first_argument(finder, function);
}

static int find_traceback_ends(struct finder *finder)
{
	u64 function = plan__deallocator(finder->plan, finder->elf, "PyTraceBack_Type");

	return function ? add_first_argument(finder, function)
			: fail(-ENOTSUP, "the build has no symbol PyTraceBack_Type");
}

/* Where the first two arguments are still in their registers. */
static int add_entry(struct finder *finder, const char *name)
{
	u64 function = elf_file__symbol_address(finder->elf, name);
	struct insn insn;

	if (!function)
		return fail(-ENOTSUP, "the build has no symbol %s", name);
	return elf_file__entry_insn(finder->elf, function,
				    1U << finder->plan->isa->arguments[0] |
					    1U << finder->plan->isa->arguments[1],
				    &insn)
		       ?: finder__add(finder, &insn, 0, operand__constant(0));
}

static int find_modules(struct finder *finder)
{
	return add_entry(finder, "PyEval_EvalCode");
}

static int find_raises(struct finder *finder)
{
	return add_entry(finder, "PyTraceBack_Here");
}

static int find_finalize(struct finder *finder)
{
	return add_entry(finder,
			 finder->plan->version.major == 2 ? "Py_Finalize" : "Py_FinalizeEx");
}

int extra_sites__find(int fd, const struct plan *plan, enum extra_site_kind kind,
		      extra_site_list *sites)
{
	static int (*const finders[])(struct finder *) = {
		[SITES_GC] = find_gc,
		[SITES_IMPORT] = find_imports,
		[SITES_COMPILE] = find_compiling,
		[SITES_EXCEPTION] = find_exceptions,
		[SITES_TRACEBACK_END] = find_traceback_ends,
		[SITES_BUILTIN] = finder__find_builtins,
		[SITES_MODULE] = find_modules,
		[SITES_RAISE] = find_raises,
		[SITES_FINALIZE] = find_finalize,
	};
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	int err = elf_file__open(fd, &elf);

	if (!err)
		err = finders[kind](&(struct finder){ elf, plan, sites });
	if (err)
		sites->len = 0;
	return err;
}
