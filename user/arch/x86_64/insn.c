// SPDX-License-Identifier: MIT
#include "arch/insn.h"

#include <capstone.h>
#include <elf.h>

#include "base/alloc.h"

enum {
	R15,
	R14,
	R13,
	R12,
	RBP,
	RBX,
	R11,
	R10,
	R9,
	R8,
	RAX,
	RCX,
	RDX,
	RSI,
	RDI,
	RSP = INSN_REG_STACK
};

#define CALL_CLOBBERS                                                                          \
	(1 << RAX | 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 1 << R8 | 1 << R9 | 1 << R10 | \
	 1 << R11)

/* Each part of a register stands for the whole. The table holds index + 1, and 0 for the rest. */
#define PARTS(reg, dword, word, byte)                                   \
	[X86_REG_##reg] = ((reg) + 1), [X86_REG_##dword] = ((reg) + 1), \
	[X86_REG_##word] = ((reg) + 1), [X86_REG_##byte] = ((reg) + 1)
#define NUMBERED(reg) PARTS(reg, reg##D, reg##W, reg##B)

static const u8 registers[X86_REG_ENDING] = {
	PARTS(RAX, EAX, AX, AL),
	PARTS(RBX, EBX, BX, BL),
	PARTS(RCX, ECX, CX, CL),
	PARTS(RDX, EDX, DX, DL),
	PARTS(RSI, ESI, SI, SIL),
	PARTS(RDI, EDI, DI, DIL),
	PARTS(RBP, EBP, BP, BPL),
	PARTS(RSP, ESP, SP, SPL),
	NUMBERED(R8),
	NUMBERED(R9),
	NUMBERED(R10),
	NUMBERED(R11),
	NUMBERED(R12),
	NUMBERED(R13),
	NUMBERED(R14),
	NUMBERED(R15),
	[X86_REG_AH] = RAX + 1,
	[X86_REG_BH] = RBX + 1,
	[X86_REG_CH] = RCX + 1,
	[X86_REG_DH] = RDX + 1,
};

struct insn_decoder {
	csh capstone;
	cs_insn *scratch; /* NULL if capstone was built without x86: then nothing decodes */
};

/* "rax" or "eax", "r8" or "r8d". */
static u8 register_named(const char *name, size_t len)
{
	for (u8 reg = 0; len > 1 && reg < INSN_NR_REGS; reg++) {
		const char *known = isa__x86_64.register_names[reg];
		size_t stem = len - (name[len - 1] == 'd');

		if (known && strlen(known) == stem && !strncmp(known + 1, name + 1, stem - 1))
			return reg;
	}
	return INSN_NO_REG;
}

/* As in "-4@%ebp", "-4@112(%rsp)" and "-8@$2". */
static struct operand usdt_argument(const char *arguments)
{
	const char *at = strchrnul(arguments, '@');
	struct operand operand = { OPERAND_REGISTER, .reg = INSN_NO_REG };
	char *rest;
	size_t len;

	at += *at == '@';
	operand.value = strtol(at + (*at == '$'), &rest, 0);
	if (*at == '$')
		return (struct operand){ OPERAND_CONSTANT, INSN_NO_REG, .value = operand.value };
	if (*rest == '(') {
		operand.kind = OPERAND_FIELD;
		rest++;
	}
	len = strcspn(rest, ") ");
	if (*rest == '%')
		operand.reg = register_named(rest + 1, len - 1);
	return operand.reg == INSN_NO_REG ? (struct operand){ .reg = INSN_NO_REG } : operand;
}

static struct insn_decoder *new_decoder(void)
{
	struct insn_decoder *decoder = xnew(struct insn_decoder);

	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->capstone) == CS_ERR_OK) {
		cs_option(decoder->capstone, CS_OPT_DETAIL, CS_OPT_ON);
		decoder->scratch = cs_malloc(decoder->capstone);
	}
	return decoder;
}

static void free_decoder(struct insn_decoder *decoder)
{
	if (decoder->scratch)
		cs_free(decoder->scratch, 1);
	cs_close(&decoder->capstone);
	free(decoder);
}

static u8 register_index(unsigned int reg)
{
	return reg < ARRAY_SIZE(registers) && registers[reg] ? registers[reg] - 1 : INSN_NO_REG;
}

static u32 register_bit(unsigned int reg)
{
	return register_index(reg) == INSN_NO_REG ? 0 : 1U << register_index(reg);
}

static struct operand convert_operand(const cs_x86_op *from, u64 next)
{
	struct operand operand = { .reg = INSN_NO_REG, .size = from->size };

	if (from->type == X86_OP_REG) {
		operand.kind = OPERAND_REGISTER;
		operand.reg = register_index(from->reg);
	} else if (from->type == X86_OP_IMM) {
		operand.kind = OPERAND_CONSTANT;
		operand.value = from->imm;
	} else if (from->mem.index && from->mem.base && from->mem.scale == 1 && !from->mem.disp) {
		operand.kind = OPERAND_SUM;
	} else if (from->mem.index || from->mem.segment) {
		operand.kind = OPERAND_ELEMENT;
	} else if (from->mem.base == X86_REG_RIP || !from->mem.base) {
		operand.kind = OPERAND_GLOBAL;
		operand.value = (s64)((from->mem.base ? next : 0) + from->mem.disp);
	} else {
		operand.kind = OPERAND_FIELD;
		operand.reg = register_index(from->mem.base);
		operand.value = from->mem.disp;
	}
	return operand;
}

static enum insn_operation operation_of(const cs_insn *from)
{
	switch (from->id) {
	case X86_INS_NOP:
		return OP_PADDING;
	case X86_INS_ENDBR64:
		return OP_LANDING;
	case X86_INS_SYSCALL:
		return OP_SYSTEM_CALL;
	case X86_INS_MOV:
	case X86_INS_MOVABS:
		return OP_MOVE;
	case X86_INS_LEA:
		return OP_ADDRESS;
	case X86_INS_ADD:
		return OP_ADD;
	case X86_INS_CMP:
	case X86_INS_TEST:
	case X86_INS_BT:
		return OP_COMPARE;
	default:
		return OP_OTHER;
	}
}

static enum insn_flow flow_of(const struct insn_decoder *decoder, const struct insn *insn)
{
	switch (decoder->scratch->id) {
	case X86_INS_CALL:
		return FLOW_CALL;
	case X86_INS_JMP:
		return insn->source.kind == OPERAND_CONSTANT ? FLOW_JUMP : FLOW_INDIRECT;
	case X86_INS_RET:
		return FLOW_RETURN;
	case X86_INS_UD2:
	case X86_INS_HLT:
	case X86_INS_INT3:
	case X86_INS_LJMP:
		return FLOW_TRAP;
	default:
		return cs_insn_group(decoder->capstone, decoder->scratch, CS_GRP_BRANCH_RELATIVE)
			       ? FLOW_BRANCH
			       : FLOW_NEXT;
	}
}

/* Capstone's account of what is written has gaps, so the first operand is presumed to be. */
static void find_writes(const cs_insn *from, struct insn *insn)
{
	const cs_detail *detail = from->detail;
	bool writes_first = insn->flow == FLOW_NEXT && insn->operation != OP_COMPARE &&
			    insn->operation != OP_PADDING && from->id != X86_INS_PUSH;

	insn->stores = writes_first && insn->destination.kind >= OPERAND_FIELD;
	for (int i = 0; i < detail->x86.op_count; i++) {
		const cs_x86_op *operand = &detail->x86.operands[i];

		if (operand->type == X86_OP_REG &&
		    (i ? operand->access & CS_AC_WRITE : writes_first))
			insn->clobbers |= register_bit(operand->reg);
	}
	for (int i = 0; i < detail->regs_write_count; i++)
		insn->clobbers |= register_bit(detail->regs_write[i]);
	if (from->id == X86_INS_CMPXCHG)
		insn->clobbers |= 1 << RAX;
	if (insn->flow == FLOW_CALL || from->id == X86_INS_SYSCALL)
		insn->clobbers = CALL_CLOBBERS;
}

/* The size of the displacement if these bytes begin a relative call, jump or branch; else 0. */
static size_t displacement_size(u8 first, u8 second)
{
	if (first == 0xe8 || first == 0xe9 || (first == 0x0f && (second & 0xf0) == 0x80))
		return 4;
	return first == 0xeb || (first & 0xf0) == 0x70;
}

/* The rules are those of arch/x86/kernel/uprobes.c. Longer nops are emulated only after 6.1. */
static void judge_for_uprobe(const cs_insn *from, struct insn *insn)
{
	const u8 *bytes = from->bytes, *prefixes = from->detail->x86.prefix;
	bool pushes = (bytes[bytes[0] == 0x41] & 0xf8) == 0x50;
	/* A linker that relaxes a call through the GOT pads it with an address-size prefix. */
	const u8 *opcode = bytes + (bytes[0] == 0x67);
	bool bad_segment =
		prefixes[1] && prefixes[1] != X86_PREFIX_FS && prefixes[1] != X86_PREFIX_GS;
	bool is_vex = bytes[0] == 0xc4 || bytes[0] == 0xc5 || bytes[0] == 0x62;
	bool word_sized = bytes[0] == 0x66 && (insn->target || insn->operation == OP_PADDING);

	insn->probeable = prefixes[0] != X86_PREFIX_LOCK && !bad_segment && !is_vex &&
			  !word_sized && insn->flow != FLOW_TRAP;
	insn->emulated = bytes[0] == 0x90 || pushes || displacement_size(opcode[0], opcode[1]);
}

static bool decode(struct insn_decoder **kept, struct reader before, struct reader code,
		   u64 address, struct insn *insn)
{
	struct insn_decoder *decoder = *kept = *kept ?: new_decoder();
	size_t size = reader__left(&code);
	const cs_x86 *x86;
	u64 next = address;

	if (!size || !decoder->scratch ||
	    !cs_disasm_iter(decoder->capstone, &code.at, &size, &next, decoder->scratch))
		return false;
	x86 = &decoder->scratch->detail->x86;
	*insn = (struct insn){ .address = address, .next = next };
	if (x86->op_count) {
		insn->destination = convert_operand(&x86->operands[0], next);
		insn->source = convert_operand(&x86->operands[x86->op_count > 1], next);
	}
	insn->operation = operation_of(decoder->scratch);
	insn->flow = flow_of(decoder, insn);
	if (insn->flow != FLOW_NEXT && insn->flow != FLOW_RETURN &&
	    insn->source.kind == OPERAND_CONSTANT)
		insn->target = insn->source.value;
	find_writes(decoder->scratch, insn);
	judge_for_uprobe(decoder->scratch, insn);
	return true;
}

static void scan_branches(struct reader code, u64 address, u64 first, u64 end, address_vec *found)
{
	for (; reader__left(&code) >= 2; address++, code.at++) {
		size_t size = displacement_size(code.at[0], code.at[1]);
		struct reader rest = code;
		u64 target;

		if (!size)
			continue;
		reader__bytes(&rest, code.at[0] == 0x0f ? 2 : 1);
		target = size == 1 ? (int8_t)reader__u8(&rest) : (s32)reader__u32(&rest);
		target += address + (rest.at - code.at);
		if (!rest.failed && target >= first && target < end)
			vec__push(found, address);
	}
}

const struct isa isa__x86_64 = {
	.name = "x86-64",
	.elf_machine = EM_X86_64,
	.relative_relocation = R_X86_64_RELATIVE,
	.glibc_mutex_size = 40,
	.result = RAX,
	.arguments = { RDI, RSI, RDX },
	.all_arguments = 1 << RDI | 1 << RSI | 1 << RDX | 1 << RCX | 1 << R8 | 1 << R9,
	.register_names = { "r15", "r14", "r13", "r12", "rbp", "rbx", "r11", "r10", "r9", "r8",
			    "rax", "rcx", "rdx", "rsi", "rdi", [RSP] = "rsp" },
	.decode = decode,
	.free_decoder = free_decoder,
	.scan_branches = scan_branches,
	.usdt_argument = usdt_argument,
};
