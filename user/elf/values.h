/* SPDX-License-Identifier: MIT */
/* Follows values through the registers along one path, to tell which of them hold the same. */
#pragma once

#include "arch/insn.h"

struct value {
	u32 id;
	u32 base;   /* the id of the pointer through which it was loaded, or 0 */
	s64 offset; /* and from where */
};

struct values {
	struct value in[INSN_NR_REGS];
	u32 last_id;
};

/* Each register holds something else. */
struct values values__unknown(void);

void values__run(struct values *values, const struct insn *insn);

/* A bit for each register that holds the value. */
u32 values__holders(const struct values *values, u32 id);

/* The whole register that it loads from this offset of some struct, or stores there; or none. */
u8 insn__loaded_from(const struct insn *insn, s64 offset);
u8 insn__stored_at(const struct insn *insn, s64 offset);

static inline bool insn__loads_field(const struct insn *insn, s64 offset)
{
	return insn__loaded_from(insn, offset) != INSN_NO_REG;
}

static inline bool insn__stores_field(const struct insn *insn, s64 offset)
{
	return insn__stored_at(insn, offset) != INSN_NO_REG;
}

/* Does it store a whole register, wherever? */
bool insn__stores_register(const struct insn *insn);

/* Where what each register holds was at the start of a path: in a register, in a field, or neither.
 */
struct origins {
	struct operand of[INSN_NR_REGS];
	bool has_stored, has_stored_on_stack;
};

struct origins origins__here(void);
void origins__run(struct origins *origins, const struct insn *insn);
