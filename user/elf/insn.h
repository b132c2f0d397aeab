/* SPDX-License-Identifier: MIT */
/*
 * Machine instructions, reduced to what placing a probe takes. This header and its implementation,
 * x86_64.c, are all that know the architecture.
 */
#pragma once

#include "base/vec.h"
#include "elf/elf.h"

#define INSN_MACHINE_NAME   "x86-64"
#define INSN_ELF_MACHINE    EM_X86_64
#define INSN_RELOC_RELATIVE R_X86_64_RELATIVE

/* A register is its index of 64-bit words into struct pt_regs. */
enum {
	INSN_REG_RESULT = 10,
	INSN_REG_ARG3 = 12,
	INSN_REG_ARG2 = 13,
	INSN_REG_ARG1 = 14,
	INSN_REG_STACK = 19,
	INSN_NR_REGS,
	INSN_NO_REG = 0xff,
};

#define INSN_ARGUMENT_REGS 0x7b00 /* a bit for each: r9, r8, rcx, rdx, rsi and rdi */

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

struct decoder;

/* The decoder borrows the file. */
struct decoder *decoder__new(struct elf_file *elf);
void decoder__free(struct decoder *decoder);
DEFINE_CLEANUP(struct decoder *, decoder__free)

/* False if there is no code at the address, or none that the decoder knows. */
bool decoder__decode(struct decoder *decoder, u64 address, struct insn *insn);

/*
 * Adds every address in `code` whose bytes read as a direct call, jump or branch into `targets`.
 * This is far quicker than decoding, and misses none, but some may lie inside other instructions.
 */
void insn__scan_branches(struct elf_file *elf, struct elf_range code, struct elf_range targets,
			 address_vec *found);
