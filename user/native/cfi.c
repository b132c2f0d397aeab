// SPDX-License-Identifier: MIT
#include "native/cfi.h"

#include <dwarf.h>

#define MAX_OPERANDS 16

/* libdw gives each rule as a DWARF expression, which this stack machine evaluates. */
struct machine {
	const struct snapshot *snapshot;
	const struct registers *registers;
	u64 cfa;
	u64 operands[MAX_OPERANDS];
	size_t len;
	bool is_value; /* the result is the register's value, not where that is kept */
};

static bool push(struct machine *machine, u64 value)
{
	if (machine->len == MAX_OPERANDS)
		return false;
	machine->operands[machine->len++] = value;
	return true;
}

static bool push_register(struct machine *machine, u64 number, u64 offset)
{
	return number < NR_REGISTERS && push(machine, machine->registers->value[number] + offset);
}

static bool pop(struct machine *machine, u64 *value)
{
	if (!machine->len)
		return false;
	*value = machine->operands[--machine->len];
	return true;
}

/* What linkers use for a PLT, and hand-written code for a stack that it aligns. */
static bool combine(struct machine *machine, u8 operation)
{
	u64 left, right;

	if (!pop(machine, &right) || !pop(machine, &left))
		return false;
	switch (operation) {
	case DW_OP_and:
		return push(machine, left & right);
	case DW_OP_ge:
		return push(machine, (s64)left >= (s64)right);
	case DW_OP_minus:
		return push(machine, left - right);
	case DW_OP_mul:
		return push(machine, left * right);
	case DW_OP_plus:
		return push(machine, left + right);
	case DW_OP_shl:
		return push(machine, left << (right % 64));
	default:
		return false;
	}
}

static bool execute(struct machine *machine, const Dwarf_Op *op)
{
	u64 top;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(machine, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(machine, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(machine, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(machine, op->number, op->number2);
	case DW_OP_regx:
		machine->is_value = true;
		return push_register(machine, op->number, 0);
	case DW_OP_call_frame_cfa:
		return push(machine, machine->cfa);
	case DW_OP_plus_uconst:
		return pop(machine, &top) && push(machine, top + op->number);
	case DW_OP_deref:
		return pop(machine, &top) && snapshot__read(machine->snapshot, top, &top) &&
		       push(machine, top);
	case DW_OP_stack_value:
		machine->is_value = true;
		return true;
	default:
		return combine(machine, op->atom);
	}
}

static bool evaluate(struct machine *machine, const Dwarf_Op *ops, size_t count, u64 *result)
{
	machine->len = 0;
	machine->is_value = false;
	for (size_t i = 0; i < count; i++)
		if (!execute(machine, &ops[i]))
			return false;
	return pop(machine, result);
}

/* A register without a rule keeps its value. */
static enum step_result recover(struct machine *machine, Dwarf_Frame *rules, int number, u64 *value)
{
	Dwarf_Op space[3], *ops;
	size_t count;
	u64 result;

	if (dwarf_frame_register(rules, number, space, &ops, &count))
		return STEP_FAILED;
	if (!count)
		return STEP_OUTERMOST;
	if (!evaluate(machine, ops, count, &result) ||
	    (!machine->is_value && !snapshot__read(machine->snapshot, result, &result)))
		return STEP_FAILED;
	*value = result;
	return STEP_DONE;
}

/* As in a function that has made no call. libdw tells this from "undefined" by a null pointer. */
static bool is_in_link_register(Dwarf_Frame *rules)
{
	Dwarf_Op space[3], *ops;
	size_t count;

	return REGISTER_RETURN != REGISTER_PC &&
	       !dwarf_frame_register(rules, REGISTER_RETURN, space, &ops, &count) && !ops;
}

enum step_result cfi__step(Dwarf_Frame *rules, const struct snapshot *snapshot,
			   struct registers *registers)
{
	struct registers callee = *registers;
	struct machine machine = { .snapshot = snapshot, .registers = &callee };
	u64 link = callee.value[REGISTER_RETURN];
	enum step_result result;
	bool is_signal_frame;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_info(rules, NULL, NULL, &is_signal_frame) != REGISTER_RETURN ||
	    dwarf_frame_cfa(rules, &ops, &count) || !evaluate(&machine, ops, count, &machine.cfa))
		return STEP_FAILED;
	registers->value[REGISTER_STACK] = machine.cfa;
	/* In an epilogue the rules may point below the stack, at what is restored already. */
	for (int number = 0; number < REGISTER_PC; number++)
		recover(&machine, rules, number, &registers->value[number]);
	result = recover(&machine, rules, REGISTER_RETURN, &link);
	if (result == STEP_OUTERMOST && is_in_link_register(rules))
		result = link ? STEP_DONE : STEP_FAILED;
	registers->value[REGISTER_PC] = arch__return_address(link);
	return result == STEP_DONE && is_signal_frame ? STEP_INTERRUPTED : result;
}
