// SPDX-License-Identifier: MIT
/*
 * Where an interpreter calls functions written in C.
 *
 * It loads a PyMethodDef from the callable, loads the C function from that, and calls it. Compilers
 * copy those steps into many places, so they are found by their shape: the first load tells which
 * object it is, and the call and the instruction after it give the times. A false match costs traps
 * and no more, since the BPF program checks that the function called is the object's own.
 */
#include "base/error.h"
#include "elf/values.h"
#include "python/finder.h"
#include "python/planner.h"

#define DEFINITION_CODE 8 /* ml_meth, which the stable ABI fixes */
#define MAX_STEPS	400
#define MAX_FUNCTIONS	8192

/* How many calls away from the eval loop the steps may have been put. */
#define MAX_DISTANCE 2

struct path {
	const struct insn *insn;
	struct values values;
	u32 definition; /* the id of its value */
	bool spilled;	/* the function's address is in memory too, where it cannot be followed */
};

static bool holds_code(const struct path *path, const struct operand *operand)
{
	const struct value *value =
		operand->reg == INSN_NO_REG ? NULL : &path->values.in[operand->reg];

	if (value && operand->kind == OPERAND_REGISTER)
		return value->base == path->definition && value->offset == DEFINITION_CODE;
	return value && value->id == path->definition && operand->value == DEFINITION_CODE;
}

static bool is_call_through_pointer(const struct insn *insn)
{
	return insn->flow == FLOW_CALL && insn->source.reg != INSN_NO_REG &&
	       (insn->source.kind == OPERAND_REGISTER || insn->source.kind == OPERAND_FIELD);
}

static int add_call(struct finder *finder, const struct insn *call)
{
	const struct operand *target = &call->source;

	return finder__add(finder, call, ROLE_BUILTIN_CALL,
			   (struct site_operand){ target->reg, target->kind == OPERAND_FIELD,
						  (s32)target->value })
		       ?: finder__add_from(finder, call->next, ROLE_FOREIGN_LEAVE,
					   operand__in(INSN_REG_RESULT));
}

static int follow(struct finder *finder, struct listing *code, struct path start, bool descend);

/* 3.7 hands the definition to a function that makes the call. */
static int follow_into(struct finder *finder, u64 function) /* NOLINT(misc-no-recursion) */
{
	cleanup(listing__free) struct listing *code = finder__list(finder, function);
	struct path path = { .values = values__unknown() };

	path.insn = code ? listing__at(code, function) : NULL;
	path.definition = path.values.in[INSN_REG_ARG1].id;
	return follow(finder, code, path, false);
}

/* Adds the calls of the definition's function. Returns how many there are, or an error. */
/* NOLINTNEXTLINE(misc-no-recursion): one level deep */
static int follow(struct finder *finder, struct listing *code, struct path start, bool descend)
{
	scoped(vec__release) VEC(struct path) pending = {};
	scoped(hashmap__free) struct hashmap visited = {};
	int found = 0, result = 0;

	vec__push(&pending, start);
	for (size_t next = 0; next < pending.len && visited.len < MAX_STEPS; next++) {
		struct path path = pending.items[next];

		for (const struct insn *insn = path.insn; insn && first_visit(&visited, insn);
		     insn = listing__onward(code, insn)) {
			bool certain = insn->flow == FLOW_CALL && holds_code(&path, &insn->source);
			u32 holders = values__holders(&path.values, path.definition);

			if (certain || (path.spilled && is_call_through_pointer(insn)))
				result = add_call(finder, insn) ?: 1;
			else if (descend && holders & 1U << INSN_REG_ARG1 &&
				 (insn->flow == FLOW_CALL || insn->flow == FLOW_JUMP))
				result = follow_into(finder, listing__callee(code, insn));
			if (result < 0)
				return result;
			found += result;
			if (result && !path.spilled)
				break;
			result = 0;
			path.spilled |= insn__stores_register(insn) && holds_code(&path, &insn->source);
			values__run(&path.values, insn);
			path.insn = listing__taken(code, insn);
			if (path.insn)
				vec__push(&pending, path);
		}
		result = 0;
	}
	return found;
}

/* Returns how many calls it has found, or an error. */
static int search(struct finder *finder, struct listing *code)
{
	const struct py_layout *layout = &finder->plan->layout;
	bool descend = finder->plan->version.major == 3 && finder->plan->version.minor <= 8;
	int found = 0;

	listing__for_each(code, insn) {
		struct path path = { listing__onward(code, insn), .values = values__unknown() };
		struct site_operand object = operand__in(insn->source.reg);
		int result;

		if (!insn__loads_field(insn, layout->builtin_definition) &&
		    !insn__loads_field(insn, layout->method_definition))
			continue;
		values__run(&path.values, insn);
		path.definition = path.values.in[insn->destination.reg].id;
		result = follow(finder, code, path, descend);
		if (result > 0)
			result = finder__add_from(finder, insn->address, ROLE_BUILTIN_FOUND, object) ?: result;
		if (result < 0)
			return result;
		found += result;
	}
	return found;
}

/* An unoptimised build fetches the function in a helper. The callable is the first argument. */
static int add_whole(struct finder *finder, struct listing *code, u64 function)
{
	int err = 0;

	listing__for_each(code, insn)
		if (!err && is_call_through_pointer(insn))
			err = add_call(finder, insn)
				      ?: finder__add_from(finder, function, ROLE_BUILTIN_FOUND,
							  operand__in(INSN_REG_ARG1));
	return err;
}

struct lead {
	u64 function;
	u32 distance;
	bool calls_builtin; /* for certain: it is what a builtin has as its vectorcall or tp_call */
};

struct leads {
	VEC(struct lead) all;
	struct hashmap seen;
};

static void leads__free(struct leads *leads)
{
	vec__free(&leads->all);
	hashmap__free(&leads->seen);
}

static void leads__add(struct leads *leads, struct lead lead)
{
	if (lead.function && leads->all.len < MAX_FUNCTIONS &&
	    !hashmap__slot(&leads->seen, lead.function)->value++)
		vec__push(&leads->all, lead);
}

/* The functions whose addresses a constructor stores in the objects that it makes. */
static void add_vectorcalls(struct finder *finder, const char *constructor, struct leads *leads)
{
	cleanup(listing__free) struct listing *code =
		finder__list(finder, elf_file__symbol_address(finder->elf, constructor));

	if (!code)
		return;
	listing__for_each(code, insn) {
		u64 address = insn__address_taken(insn);
		struct elf_function function;

		if (elf_file__is_code(finder->elf, address) &&
		    elf_file__function_at(finder->elf, address, &function) &&
		    function.range.start == address)
			leads__add(leads, (struct lead){ address, MAX_DISTANCE - 1, true });
	}
}

static void add_first_leads(struct finder *finder, struct leads *leads)
{
	static const char *const types[] = { "PyCFunction_Type", "PyMethodDescr_Type" };
	struct planner planner = { finder->elf, (struct plan *)finder->plan,
				   .eval = planner__find_eval(finder->elf) };

	add_vectorcalls(finder, "PyCMethod_New", leads);
	add_vectorcalls(finder, "PyCFunction_NewEx", leads);
	add_vectorcalls(finder, "PyDescr_NewMethod", leads);
	leads__add(leads, (struct lead){ .function = planner.eval });
	/* In a tail-calling build each handler is a function. */
	if (finder->plan->source == SOURCE_OPCODES && !planner__find_handlers(&planner))
		for (int opcode = 0; opcode < NR_OPCODES; opcode++) {
			struct elf_function function;

			if (elf_file__function_at(finder->elf, planner.handlers[opcode], &function) &&
			    !function.is_fragment)
				leads__add(leads, (struct lead){ .function = function.range.start });
		}
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		u64 slot = elf_file__symbol_address(finder->elf, types[i]) +
			   finder->plan->offsets.type_call;

		leads__add(leads, (struct lead){ elf_file__pointer(finder->elf, slot),
						 .distance = MAX_DISTANCE - 1 });
	}
}

int finder__find_builtins(struct finder *finder)
{
	scoped(leads__free) struct leads leads = {};

	add_first_leads(finder, &leads);
	for (size_t i = 0; i < leads.all.len; i++) {
		struct lead lead = leads.all.items[i];
		cleanup(listing__free) struct listing *code = finder__list(finder, lead.function);
		int result = code ? search(finder, code) : 0;

		if (code && !result && lead.calls_builtin)
			result = add_whole(finder, code, lead.function);
		if (result < 0)
			return result;
		if (!code || lead.distance == MAX_DISTANCE)
			continue;
		listing__for_each(code, insn)
			if (insn->flow == FLOW_CALL || listing__is_exit(code, insn))
				leads__add(&leads, (struct lead){ listing__callee(code, insn),
								  .distance = lead.distance + 1 });
	}
	return finder->points->len ? 0 : fail(-ENOTSUP, "no place that calls them was recognised");
}
