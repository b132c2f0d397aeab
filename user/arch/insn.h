/* SPDX-License-Identifier: MIT */
/* Machine instructions, reduced to what placing a probe takes. */
#pragma once

#include "arch/arch.h"
#include "base/reader.h"
#include "base/vec.h"

#define INSN_MAX_SIZE 15

/* Registers are counted in words into struct pt_regs, but the stack pointer is always the last. */
#define INSN_NR_REGS   32
#define INSN_REG_STACK 31U
#define INSN_NO_REG    0xff

enum insn_flow {
	FLOW_NEXT,
	FLOW_CALL,   /* `target` is 0 if the call is indirect */
	FLOW_BRANCH, /* to `target`, or on */
	FLOW_JUMP,
	FLOW_INDIRECT, /* a jump to wherever `source` says */
	FLOW_RETURN,
	FLOW_TRAP,
};

enum insn_operation {
	OP_OTHER,
	OP_PADDING,
	OP_LANDING, /* marks where an indirect jump may lead */
	OP_SYSTEM_CALL,
	OP_MOVE,
	OP_ADDRESS, /* the destination gets the address of the source */
	OP_ADD,
	OP_COMPARE,
};

enum operand_kind {
	OPERAND_NONE,
	OPERAND_REGISTER, /* `reg`, which is INSN_NO_REG unless it is a general one */
	OPERAND_CONSTANT, /* `value` */
	OPERAND_FIELD,	  /* memory at `reg` + `value` */
	OPERAND_GLOBAL,	  /* memory at the address `value` */
	OPERAND_SUM,	  /* memory at the sum of two registers */
	OPERAND_ELEMENT,  /* memory at an address that takes an index, or is thread-local */
};

struct operand {
	u8 kind;
	u8 reg;
	u8 size;
	s64 value;
};

struct insn {
	u64 address, next;
	u64 target;
	u8 flow;
	u8 operation;
	bool probeable; /* the kernel accepts a uprobe here */
	bool emulated;	/* and needs no second trap to step over it, from Linux 6.1 on */
	bool stores;	/* it writes to `destination`, which is in memory */
	u32 clobbers;	/* a bit for each register that it, or what it calls, may change */
	struct operand destination, source;
	struct operand paired; /* a second register that it moves, from or to the next word */
};

/* The address that an instruction puts in a register, or 0. */
static inline u64 insn__address_taken(const struct insn *insn)
{
	if ((insn->operation == OP_ADDRESS && insn->source.kind == OPERAND_GLOBAL) ||
	    (insn->operation == OP_MOVE && insn->source.kind == OPERAND_CONSTANT))
		return insn->source.value;
	return 0;
}

typedef VEC(u64) address_vec;

struct insn_decoder;

/* An instruction set, with its ELF files and its way of calling. Any can be read on any machine. */
struct isa {
	const char *name;
	u16 elf_machine;
	u32 relative_relocation;
	u32 lookback; /* how many bytes before an instruction bear on what it means */

	u8 glibc_mutex_size;

	u8 result, arguments[3];
	u32 all_arguments; /* a bit for each register */
	u32 plt_scratch;   /* and for those in which an entry of the PLT works */
	const char *register_names[INSN_NR_REGS];

	/*
	 * The first instruction of `code`, which is at `address` and follows `before`. False if it
	 * is unknown. `*decoder` starts as NULL; if it is set, free_decoder() is due.
	 */
	bool (*decode)(struct insn_decoder **decoder, struct reader before, struct reader code,
		       u64 address, struct insn *insn);
	void (*free_decoder)(struct insn_decoder *decoder);

	/*
	 * Adds every address in `code` whose bytes read as a direct call, jump or branch to one
	 * from `first` up to `end`. This is far quicker than decoding, and misses none, but some
	 * may lie inside other instructions.
	 */
	void (*scan_branches)(struct reader code, u64 address, u64 first, u64 end,
			      address_vec *found);

	/* The first argument of a USDT note: a register, a field, a constant or OPERAND_NONE. */
	struct operand (*usdt_argument)(const char *arguments);
};

extern const struct isa isa__x86_64, isa__aarch64;

/* NULL for one that is not known. */
const struct isa *isa__of(u16 elf_machine);

/* NULL for INSN_NO_REG. */
static inline const char *isa__register_name(const struct isa *isa, u8 reg)
{
	return reg < INSN_NR_REGS ? isa->register_names[reg] : NULL;
}
