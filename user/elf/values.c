// SPDX-License-Identifier: MIT
#include "elf/values.h"

#define WORD ((s64)sizeof(u64))

static bool is_pointer_register(const struct operand *operand)
{
	return operand->kind == OPERAND_REGISTER && operand->reg != INSN_NO_REG &&
	       operand->size == sizeof(u64);
}

static bool is_field(const struct operand *operand)
{
	return operand->kind == OPERAND_FIELD && operand->reg != INSN_NO_REG &&
	       operand->reg != INSN_REG_STACK;
}

static bool sets_register(const struct insn *insn)
{
	return insn->operation == OP_MOVE && is_pointer_register(&insn->destination);
}

struct values values__unknown(void)
{
	struct values values = {};

	for (int reg = 0; reg < INSN_NR_REGS; reg++)
		values.in[reg].id = ++values.last_id;
	return values;
}

static struct value loaded(struct values *values, u32 base, s64 offset)
{
	return (struct value){ ++values->last_id, base, offset };
}

void values__run(struct values *values, const struct insn *insn)
{
	const struct operand *source = &insn->source;
	struct value from = source->reg < INSN_NR_REGS ? values->in[source->reg] : (struct value){};

	for (u32 left = insn->clobbers; left; left &= left - 1)
		values->in[__builtin_ctz(left)] = (struct value){ .id = ++values->last_id };
	if (sets_register(insn) && is_pointer_register(source)) {
		values->in[insn->destination.reg] = from;
	} else if (sets_register(insn) && is_field(source)) {
		values->in[insn->destination.reg] = loaded(values, from.id, source->value);
		if (is_pointer_register(&insn->paired))
			values->in[insn->paired.reg] =
				loaded(values, from.id, source->value + WORD);
	}
}

u32 values__holders(const struct values *values, u32 id)
{
	u32 holders = 0;

	for (int reg = 0; reg < INSN_NR_REGS; reg++)
		if (values->in[reg].id == id)
			holders |= 1U << reg;
	return holders;
}

/* Which of the registers that it moves belongs to this offset? */
static u8 register_at(const struct insn *insn, const struct operand *first,
		      const struct operand *memory, s64 offset)
{
	const struct operand *moved = memory->value == offset ? first : &insn->paired;

	if (insn->operation != OP_MOVE || !is_field(memory) || !is_pointer_register(moved))
		return INSN_NO_REG;
	return moved == first || memory->value + WORD == offset ? moved->reg : INSN_NO_REG;
}

u8 insn__loaded_from(const struct insn *insn, s64 offset)
{
	return register_at(insn, &insn->destination, &insn->source, offset);
}

u8 insn__stored_at(const struct insn *insn, s64 offset)
{
	return register_at(insn, &insn->source, &insn->destination, offset);
}

bool insn__stores_register(const struct insn *insn)
{
	return insn->operation == OP_MOVE && insn->stores && is_pointer_register(&insn->source);
}

struct origins origins__here(void)
{
	struct origins origins = {};

	for (int reg = 0; reg < INSN_NR_REGS; reg++)
		origins.of[reg] = (struct operand){ OPERAND_REGISTER, .reg = reg };
	return origins;
}

static struct operand origin_of(const struct origins *origins, const struct insn *insn)
{
	const struct operand *source = &insn->source;
	struct operand origin;

	if (insn->operation != OP_MOVE || source->reg == INSN_NO_REG || source->size != sizeof(u64))
		return (struct operand){};
	origin = origins->of[source->reg];
	if (source->kind == OPERAND_REGISTER)
		return origin;
	if (source->kind != OPERAND_FIELD || origin.kind != OPERAND_REGISTER ||
	    (origin.reg == INSN_REG_STACK ? origins->has_stored_on_stack : origins->has_stored))
		return (struct operand){};
	return (struct operand){ OPERAND_FIELD, origin.reg, .value = source->value };
}

void origins__run(struct origins *origins, const struct insn *insn)
{
	struct operand moved = origin_of(origins, insn);

	origins->has_stored |= insn->stores;
	origins->has_stored_on_stack |= insn->stores && insn->destination.reg == INSN_REG_STACK;
	for (int reg = 0; reg < INSN_NR_REGS; reg++)
		if (insn->clobbers & 1U << reg)
			origins->of[reg] = reg == insn->destination.reg && !insn->stores
						   ? moved
						   : (struct operand){};
}
