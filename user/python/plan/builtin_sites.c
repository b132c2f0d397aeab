// SPDX-License-Identifier: MIT
/*
 * Which functions of an interpreter call builtins: the eval loop, and what lies near it.
 *
 * Most calls go through a trampoline, which a builtin has as its vectorcall or its tp_call. That
 * may jump to the builtin, or have it inlined, so it is the calls of the trampolines that are
 * probed.
 */
#include "base/error.h"
#include "elf/values.h"
#include "python/plan/builtin_calls.h"
#include "python/plan/planner.h"

#define MAX_FUNCTIONS 8192
#define MAX_DISTANCE  2 /* in calls from the eval loop */

struct lead {
	u64 function;
	u32 distance;
};

/* A direct call, or a jump from one function to another. */
struct edge {
	u64 caller, callee;
	struct insn insn;
};

struct leads {
	struct finder *finder;
	VEC(struct lead) all;
	VEC(struct edge) edges;
	struct hashmap seen;
	struct hashmap trampolines;
	u64 getter; /* returns an object's vectorcall; some builds do not inline it */
	bool probe_vectorcalls, probe_tp_calls;
};

static void leads__free(struct leads *leads)
{
	vec__free(&leads->all);
	vec__free(&leads->edges);
	hashmap__drop(&leads->seen);
	hashmap__drop(&leads->trampolines);
}

static void add_lead(struct leads *leads, u64 function, u32 distance)
{
	if (function && leads->all.len < MAX_FUNCTIONS &&
	    !hashmap__slot(&leads->seen, function)->value++)
		vec__push(&leads->all, (struct lead){ function, distance });
}

static bool is_function(struct elf_file *elf, u64 address)
{
	struct elf_function function;

	return elf_file__is_code(elf, address) && elf_file__function_at(elf, address, &function) &&
	       function.range.start == address && !function.is_fragment;
}

/* A constructor stores the address of a vectorcall trampoline in the objects that it makes. */
static void add_trampolines(struct leads *leads)
{
	static const char *const constructors[] = { "PyCMethod_New", "PyCFunction_NewEx",
						    "PyDescr_NewMethod" };
	static const char *const types[] = { "PyCFunction_Type", "PyMethodDescr_Type" };
	const struct plan *plan = leads->finder->plan;
	struct elf_file *elf = leads->finder->elf;

	for (size_t i = 0; i < ARRAY_SIZE(constructors); i++) {
		cleanup(listing__free) struct listing *code =
			listing__of_function(elf, elf_file__symbol_address(elf, constructors[i]));

		if (!code)
			continue;
		listing__for_each(code, insn)
			if (is_function(elf, insn__address_taken(insn)))
				hashmap__slot(&leads->trampolines, insn__address_taken(insn));
	}
	leads->probe_vectorcalls = leads->trampolines.len;
	leads->getter = elf_file__symbol_address(elf, "PyVectorcall_Function");
	leads->probe_tp_calls = plan->version.major == 2;

	/* From Python 3 on a tp_call passes its work to other functions, and checks the result. */
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		u64 type = elf_file__symbol_address(elf, types[i]);
		u64 function = elf_file__pointer(elf, type + plan->offsets.type_call);

		if (leads->probe_tp_calls && !i)
			hashmap__slot(&leads->trampolines, function);
		add_lead(leads, function, MAX_DISTANCE - 1);
	}
}

/* In a tail-calling build each handler is a function. */
static void add_eval_loop(struct leads *leads)
{
	struct finder *finder = leads->finder;
	struct plan plan = { .version = finder->plan->version };
	struct planner planner = { finder->elf, &plan, .eval = planner__find_eval(finder->elf) };

	add_lead(leads, planner.eval, 0);
	if (finder->plan->source == SOURCE_OPCODES && !planner__find_handlers(&planner))
		for (int opcode = 0; opcode < NR_OPCODES; opcode++)
			if (is_function(finder->elf, planner.handlers[opcode]))
				add_lead(leads, planner.handlers[opcode], 0);
}

/* An object's vectorcall is at an offset that its type gives. */
static bool may_load_trampoline(const struct leads *leads, const struct insn *insn)
{
	if (leads->probe_tp_calls &&
	    insn__loads_field(insn, leads->finder->plan->offsets.type_call))
		return true;
	return leads->probe_vectorcalls && insn->operation == OP_MOVE &&
	       insn->source.kind == OPERAND_SUM && insn->destination.kind == OPERAND_REGISTER &&
	       insn->destination.reg != INSN_NO_REG;
}

static int search(struct leads *leads, struct lead lead)
{
	struct finder *finder = leads->finder;
	cleanup(listing__free) struct listing *code =
		listing__of_function(finder->elf, lead.function);
	bool forwards = false;
	int err;

	if (!code || hashmap__find(&leads->trampolines, lead.function))
		return 0;
	err = builtin_calls__add(finder, code);
	listing__for_each(code, insn) {
		bool leaves = insn->flow == FLOW_CALL || listing__is_exit(code, insn);
		u64 callee = leaves ? listing__callee(code, insn) : 0;

		if (!err && may_load_trampoline(leads, insn))
			err = builtin_calls__add_through(finder, code, insn, insn->destination.reg,
							 &forwards);
		else if (!err && insn->flow == FLOW_CALL && callee && callee == leads->getter)
			err = builtin_calls__add_through(finder, code, insn,
							 finder->plan->isa->result, &forwards);
		if (callee)
			vec__push(&leads->edges, (struct edge){ lead.function, callee, *insn });
		if (lead.distance < MAX_DISTANCE)
			add_lead(leads, callee, lead.distance + 1);
	}
	if (forwards)
		hashmap__slot(&leads->trampolines, lead.function)->value = true;
	return err;
}

/*
 * A function that jumps to a trampoline, as PyObject_Call() does, counts as one. It may take the
 * thread state before the callable.
 */
static int add_direct_calls(struct leads *leads)
{
	const u8 *arguments = leads->finder->plan->isa->arguments;
	int err = 0;

	vec__for_each(&leads->edges, edge)
		if (edge->insn.flow != FLOW_CALL &&
		    hashmap__find(&leads->trampolines, edge->callee))
			hashmap__slot(&leads->trampolines, edge->caller)->value = true;
	vec__for_each(&leads->edges, edge) {
		const struct hashmap_entry *callee =
			hashmap__find(&leads->trampolines, edge->callee);

		if (err || !callee || edge->insn.flow != FLOW_CALL)
			continue;
		err = builtin_calls__add_object(leads->finder, &edge->insn, arguments[0]);
		if (!err && callee->value)
			err = builtin_calls__add_object(leads->finder, &edge->insn, arguments[1]);
	}
	return err;
}

int finder__find_builtins(struct finder *finder)
{
	scoped(leads__free) struct leads leads = { .finder = finder };
	int err = 0;

	if (finder->plan->version.debug)
		return fail(-ENOTSUP, "a debug build calls them in ways that are not recognised");
	add_trampolines(&leads);
	add_eval_loop(&leads);
	for (size_t i = 0; !err && i < leads.all.len; i++)
		err = search(&leads, leads.all.items[i]);
	err = err ?: add_direct_calls(&leads);
	if (!err && !finder->sites->len)
		return fail(-ENOTSUP, "no place that calls them was recognised");
	return err;
}
