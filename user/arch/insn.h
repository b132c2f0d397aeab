/* SPDX-License-Identifier: MIT */
/* Machine instructions, reduced to what placing a probe takes. */
#pragma once

#include "arch/arch.h"
#include "base/reader.h"
#include "base/vec.h"

#define INSN_NO_REG 0xff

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

/* NULL for INSN_NO_REG. */
const char *insn__register_name(u8 reg);

/* The first argument of a USDT note: a register, a field or a constant, or else OPERAND_NONE. */
struct operand insn__usdt_argument(const char *arguments);

struct insn_decoder;

struct insn_decoder *insn_decoder__new(void);
void insn_decoder__free(struct insn_decoder *decoder);

/* The first instruction of `code`, which is at `address`. False if the decoder does not know it. */
bool insn_decoder__decode(struct insn_decoder *decoder, struct reader code, u64 address,
			  struct insn *insn);

/*
 * Adds every address in `code` whose bytes read as a direct call, jump or branch to one from
 * `first` up to `end`. This is far quicker than decoding, and misses none, but some may lie inside
 * other instructions.
 */
void insn__scan_branches(struct reader code, u64 address, u64 first, u64 end, address_vec *found);
