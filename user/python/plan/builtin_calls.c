// SPDX-License-Identifier: MIT
#include "python/plan/builtin_calls.h"

#include "elf/values.h"
#include "python/plan/planner.h"

#define DEFINITION_CODE 8 /* ml_meth, which the stable ABI fixes */
#define MAX_STEPS	4000
#define MAX_PATH	200
#define NR_SLOTS	4

/* A place on the stack to which the definition or the function was saved. */
struct slot {
	struct operand place;
	struct value value;
};

struct path {
	const struct insn *insn;
	u32 length;
	struct values values;
	u32 definition; /* the id of its value */
	struct slot slots[NR_SLOTS];
	u32 nr_slots;

	/* Where the function is compared with a likely one, which the compiler may have inlined. */
	const struct insn *guess;
	struct operand guessed;
};

struct hunt {
	struct finder *finder;
	struct listing *code;
	VEC(u64) helpers; /* functions that are given the definition */
	int calls;
	bool trampoline; /* is what is followed, in place of a builtin's function */
	bool forwards;
};

static u8 argument_of(const struct hunt *hunt, int number)
{
	return hunt->finder->plan->isa->arguments[number - 1];
}

/* What a register or a slot holds; for any other operand, nothing that is known. */
static struct value value_of(const struct path *path, const struct operand *operand)
{
	if (operand->kind == OPERAND_REGISTER && operand->reg != INSN_NO_REG)
		return path->values.in[operand->reg];
	if (operand->kind != OPERAND_FIELD || operand->reg == INSN_NO_REG)
		return (struct value){};
	for (u32 i = path->nr_slots; i--;)
		if (path->slots[i].place.reg == operand->reg &&
		    path->slots[i].place.value == operand->value)
			return path->slots[i].value;
	return (struct value){ 0, path->values.in[operand->reg].id, operand->value };
}

static bool is_code(const struct path *path, struct value value)
{
	return value.base == path->definition && value.offset == DEFINITION_CODE;
}

static bool matters(const struct path *path, struct value value)
{
	return value.id == path->definition || is_code(path, value);
}

static bool is_alive(const struct path *path)
{
	for (int reg = 0; reg < INSN_NR_REGS; reg++)
		if (matters(path, path->values.in[reg]))
			return path->length < MAX_PATH;
	return path->nr_slots && path->length < MAX_PATH;
}

static struct site_operand operand__of(const struct operand *operand)
{
	return (struct site_operand){ operand->reg, operand->kind == OPERAND_FIELD,
				      (s32)operand->value };
}

static int add_return(struct finder *finder, const struct insn *call)
{
	return finder__add_from(finder, call->next, ROLE_BUILTIN_LEAVE, operand__constant(0));
}

int builtin_calls__add_object(struct finder *finder, const struct insn *call, u8 callable)
{
	return finder__add(finder, call, ROLE_OBJECT_CALL, operand__in(callable))
		       ?: add_return(finder, call);
}

/* Visits what can run from `start` on, but nothing in `bounds`, which is added to `met` instead. */
static void spread(struct listing *code, const struct insn *start, const struct hashmap *bounds,
		   struct hashmap *visited, insn_vec *met)
{
	scoped(vec__release) insn_vec pending = {};

	vec__push(&pending, start);
	for (size_t next = 0; next < pending.len && visited->len < MAX_STEPS; next++) {
		for (const struct insn *insn = pending.items[next];
		     insn && first_visit(visited, insn); insn = listing__onward(code, insn)) {
			if (hashmap__find(bounds, insn->address) || listing__is_exit(code, insn) ||
			    insn->flow == FLOW_INDIRECT) {
				vec__push(met, insn);
				break;
			}
			vec__push(&pending, listing__taken(code, insn));
		}
	}
}

/* The call begins at the guess. An inlined copy ends where it joins what follows the real call. */
static int add_guess(struct hunt *hunt, const struct path *path, const struct insn *call)
{
	scoped(hashmap__drop) struct hashmap guess = {}, after = {}, inlined = {};
	scoped(vec__release) insn_vec ends = {};
	int err = finder__add_from(hunt->finder, path->guess->address, ROLE_BUILTIN_CALL,
				   operand__of(&path->guessed));

	first_visit(&guess, path->guess);
	spread(hunt->code, listing__onward(hunt->code, call), &guess, &after, &ends);
	hashmap__remove(&after, path->guess->address);
	ends.len = 0;
	spread(hunt->code, path->guess, &after, &inlined, &ends);
	vec__for_each(&ends, end)
		err = err
			      ?: finder__add_from(hunt->finder, (*end)->address, ROLE_BUILTIN_LEAVE,
						  operand__constant(0));
	return err;
}

/* Where the call has the function that is followed: as its target, or as a helper's argument. */
static struct operand code_in_call(const struct hunt *hunt, const struct path *path,
				   const struct insn *call)
{
	struct operand argument = { OPERAND_REGISTER, .reg = argument_of(hunt, 2) };
	bool has_helpers = hunt->trampoline || py_version__since(&hunt->finder->plan->version, 15);

	if (is_code(path, value_of(path, &call->source)))
		return call->source;
	if (call->target && has_helpers && is_code(path, value_of(path, &argument)))
		return argument;
	return (struct operand){};
}

static int add_call(struct hunt *hunt, const struct path *path, const struct insn *call,
		    const struct operand *code)
{
	hunt->calls++;
	if (hunt->trampoline)
		return builtin_calls__add_object(hunt->finder, call,
						 call->target ? argument_of(hunt, 3)
							      : argument_of(hunt, 1));
	if (path->guess)
		return add_guess(hunt, path, call);
	return finder__add(hunt->finder, call, ROLE_BUILTIN_CALL, operand__of(code))
		       ?: add_return(hunt->finder, call);
}

static void step(struct hunt *hunt, struct path *path, const struct insn *insn)
{
	struct value source = value_of(path, &insn->source);
	bool left = is_code(path, value_of(path, &insn->destination));
	bool leaves = insn->flow == FLOW_CALL || listing__is_exit(hunt->code, insn);

	if (insn->operation == OP_COMPARE && left != is_code(path, source) && !path->guess) {
		path->guess = insn;
		path->guessed = left ? insn->destination : insn->source;
	}
	if (leaves && path->values.in[argument_of(hunt, 1)].id == path->definition)
		vec__push(&hunt->helpers, listing__callee(hunt->code, insn));
	if (insn->flow == FLOW_INDIRECT)
		hunt->forwards |= is_code(path, source);
	else if (leaves && insn->flow == FLOW_JUMP)
		hunt->forwards |= is_code(path, path->values.in[argument_of(hunt, 1)]) ||
				  is_code(path, path->values.in[argument_of(hunt, 2)]);
	if (insn__stores_register(insn) && matters(path, source) && path->nr_slots < NR_SLOTS)
		path->slots[path->nr_slots++] = (struct slot){ insn->destination, source };
	values__run(&path->values, insn);
	if (insn->operation == OP_MOVE && insn->destination.kind == OPERAND_REGISTER &&
	    insn->destination.reg != INSN_NO_REG && matters(path, source))
		path->values.in[insn->destination.reg] = source;
	path->length++;
}

/* Compilers copy a guess into cold code, and each copy needs its site. */
static bool is_new(struct hashmap *visited, const struct path *path, const struct insn *insn)
{
	u64 key = hashmap__pair(path->guess ? path->guess->address : 0, insn->address);

	return !hashmap__slot(visited, key)->value++;
}

static int follow(struct hunt *hunt, const struct path *start)
{
	scoped(vec__release) VEC(struct path) pending = {};
	scoped(hashmap__drop) struct hashmap visited = {};
	int err = 0;

	vec__push(&pending, *start);
	for (size_t next = 0; !err && next < pending.len && visited.len < MAX_STEPS; next++) {
		struct path path = pending.items[next];

		for (const struct insn *insn = path.insn;
		     insn && is_alive(&path) && is_new(&visited, &path, insn);
		     insn = listing__onward(hunt->code, insn)) {
			struct operand code = code_in_call(hunt, &path, insn);

			if (insn->flow == FLOW_CALL && code.kind) {
				err = add_call(hunt, &path, insn, &code);
				break;
			}
			step(hunt, &path, insn);
			path.insn = listing__taken(hunt->code, insn);
			if (path.insn)
				vec__push(&pending, path);
		}
	}
	return err;
}

/* 3.7 hands the definition to a function that makes the call. */
static int follow_helper(struct hunt *outer, u64 function)
{
	cleanup(listing__free) struct listing *code =
		listing__of_function(outer->finder->elf, function);
	struct hunt hunt = { outer->finder, .code = code };
	struct path path = { code ? listing__at(code, function) : NULL,
			     .values = values__unknown() };
	int err;

	path.definition = path.values.in[argument_of(outer, 1)].id;
	err = follow(&hunt, &path);
	outer->calls += hunt.calls;
	vec__free(&hunt.helpers);
	return err;
}

static int follow_load(struct hunt *hunt, const struct insn *load, u8 reg)
{
	struct path path = { listing__onward(hunt->code, load), .values = values__unknown() };
	int err;

	values__run(&path.values, load);
	path.definition = path.values.in[reg].id;
	err = follow(hunt, &path);
	vec__for_each(&hunt->helpers, helper)
		if (!err && !py_version__since(&hunt->finder->plan->version, 9))
			err = follow_helper(hunt, *helper);
	vec__free(&hunt->helpers);
	if (err || !hunt->calls)
		return err;
	return finder__add_from(hunt->finder, load->address, ROLE_BUILTIN_FOUND,
				operand__in(load->source.reg));
}

int builtin_calls__add(struct finder *finder, struct listing *code)
{
	const struct py_layout *layout = &finder->plan->layout;
	int err = 0;

	listing__for_each(code, insn) {
		struct hunt hunt = { finder, .code = code };
		u8 reg = insn__loaded_from(insn, layout->builtin_definition);

		if (reg == INSN_NO_REG)
			reg = insn__loaded_from(insn, layout->method_definition);
		if (!err && reg != INSN_NO_REG)
			err = follow_load(&hunt, insn, reg);
	}
	return err;
}

int builtin_calls__add_through(struct finder *finder, struct listing *code, const struct insn *load,
			       u8 reg, bool *forwards)
{
	struct path path = { listing__onward(code, load), .values = values__unknown() };
	struct hunt hunt = { finder, code, .trampoline = true };
	int err;

	path.definition = ++path.values.last_id;
	path.values.in[reg] =
		(struct value){ ++path.values.last_id, path.definition, DEFINITION_CODE };
	err = follow(&hunt, &path);
	*forwards |= hunt.forwards;
	return err;
}
