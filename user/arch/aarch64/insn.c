// SPDX-License-Identifier: MIT
/*
 * A64 instructions are told apart by a few bits, as the kernel does it for uprobes. Capstone 4
 * knows neither the atomics, nor pointer authentication, nor BTI, which distributions' code is full
 * of.
 *
 * An address takes two instructions to build, and a call through the GOT three. So an instruction
 * is read together with those that run straight into it.
 */
#include "arch/insn.h"

#include <elf.h>

#define INSN_SIZE 4
#define LOOKBACK  24 /* instructions */

enum {
	LINK = 30,
	ZERO = 31, /* or the stack pointer, where that makes sense */
};

#define CALL_CLOBBERS (((1U << 19) - 1) | 1U << LINK)

static u32 bits(u32 word, int first, int count)
{
	return word >> first & ((1U << count) - 1);
}

static s64 signed_bits(u32 word, int first, int count)
{
	return (s32)(word << (32 - first - count)) >> (32 - count);
}

static bool is(u32 word, u32 mask, u32 pattern)
{
	return (word & mask) == pattern;
}

static bool is_adrp(u32 word)
{
	return is(word, 0x9f000000, 0x90000000);
}

static bool is_exclusive(u32 word)
{
	return is(word, 0x3f800000, 0x08000000);
}

static struct operand constant(s64 value)
{
	return (struct operand){ OPERAND_CONSTANT, INSN_NO_REG, sizeof(u64), value };
}

static struct operand register_or_stack(u8 reg, u8 size)
{
	return (struct operand){ OPERAND_REGISTER, reg, .size = size };
}

static struct operand register_or_zero(u8 reg, u8 size)
{
	return reg == ZERO ? constant(0) : register_or_stack(reg, size);
}

static u32 bit_of(u8 reg)
{
	return reg >= ZERO ? 0 : 1U << reg;
}

static u8 size_of(u32 word)
{
	return word >> 31 ? sizeof(u64) : sizeof(u32);
}

/* Where a relative call, jump or branch leads, and which it is; else FLOW_NEXT. */
static enum insn_flow relative_flow(u32 word, u64 address, u64 *target)
{
	if (is(word, 0x7c000000, 0x14000000)) {
		*target = address + signed_bits(word, 0, 26) * INSN_SIZE;
		return word >> 31 ? FLOW_CALL : FLOW_JUMP;
	}
	if (is(word, 0xff000000, 0x54000000) || is(word, 0x7e000000, 0x34000000))
		*target = address + signed_bits(word, 5, 19) * INSN_SIZE;
	else if (is(word, 0x7e000000, 0x36000000))
		*target = address + signed_bits(word, 5, 14) * INSN_SIZE;
	else
		return FLOW_NEXT;
	return FLOW_BRANCH;
}

/* The kernel simulates BR, BLR and RET, and refuses their forms that authenticate. */
static void read_indirect(u32 word, struct insn *insn)
{
	static const u8 flows[] = { FLOW_INDIRECT, FLOW_CALL, FLOW_RETURN, FLOW_TRAP };

	insn->flow = flows[bits(word, 21, 2)];
	insn->source = register_or_zero(bits(word, 5, 5), sizeof(u64));
	insn->probeable = insn->emulated = is(word, 0xff9ffc1f, 0xd61f0000);
}

static void read_hint(u32 number, struct insn *insn)
{
	bool signs_link = number == 7 || is(number, ~7U, 24);

	if (!number)
		insn->operation = OP_PADDING;
	else if (is(number, ~6U, 32))
		insn->operation = OP_LANDING;
	else
		insn->clobbers = signs_link ? 1U << LINK : 0;
	insn->probeable = insn->operation != OP_OTHER || signs_link;
}

static void read_control(u32 word, struct insn *insn)
{
	insn->flow = relative_flow(word, insn->address, &insn->target);
	insn->probeable = false;
	if (insn->flow != FLOW_NEXT) {
		insn->source = constant((s64)insn->target);
		insn->probeable = insn->emulated = !is(word, 0xff000010, 0x54000010); /* BC.cond */
	} else if (is(word, 0xfe000000, 0xd6000000)) {
		read_indirect(word, insn);
	} else if (is(word, 0xffe0001f, 0xd4000001)) {
		insn->operation = OP_SYSTEM_CALL;
		insn->clobbers = 1;
	} else if (is(word, 0xfffff01f, 0xd503201f)) {
		read_hint(bits(word, 5, 7), insn);
	} else if (is(word, 0xffc00000, 0xd5000000)) {
		insn->clobbers = bits(word, 21, 1) ? bit_of(bits(word, 0, 5)) : 0;
		insn->probeable = is(word, ~31U, 0xd53bd040); /* reads the thread pointer */
	} else {
		insn->flow = FLOW_TRAP;
	}
	if (insn->flow == FLOW_CALL)
		insn->clobbers = CALL_CLOBBERS;
}

/* What adds or subtracts, and only sets the flags, compares. */
static void read_sum(u32 word, struct operand right, struct insn *insn)
{
	bool sets_flags = bits(word, 29, 1), subtracts = bits(word, 30, 1);
	u8 to = bits(word, 0, 5);

	insn->source = right;
	if (sets_flags && to == ZERO) {
		insn->operation = OP_COMPARE;
		insn->destination = register_or_stack(bits(word, 5, 5), size_of(word));
		return;
	}
	insn->operation = subtracts ? OP_OTHER : OP_ADD;
	insn->destination = register_or_stack(to, size_of(word));
	insn->clobbers = 1U << to;
}

static void read_immediate(u32 word, struct insn *insn)
{
	u8 to = bits(word, 0, 5);

	if (is(word, 0x1f800000, 0x11000000)) {
		read_sum(word, constant(bits(word, 10, 12) << 12 * bits(word, 22, 1)), insn);
		return;
	}
	insn->destination = register_or_zero(to, size_of(word));
	insn->clobbers = bit_of(to);
	if (is(word, 0x1f000000, 0x10000000)) {
		s64 distance = signed_bits(word, 5, 19) * 4 + bits(word, 29, 2);
		u64 address = is_adrp(word) ? (insn->address & -4096) + distance * 4096
					    : insn->address + distance;

		/* A page is no address of anything yet. */
		insn->operation = is_adrp(word) ? OP_OTHER : OP_ADDRESS;
		insn->source = (struct operand){ is_adrp(word) ? OPERAND_CONSTANT : OPERAND_GLOBAL,
						 INSN_NO_REG, .value = (s64)address };
		insn->emulated = true;
	} else if (is(word, 0x1f800000, 0x12000000) && bits(word, 29, 2) != 3) {
		insn->clobbers = 1U << to; /* as when the stack is aligned */
	}
}

static void read_registers(u32 word, struct insn *insn)
{
	struct operand right = register_or_zero(bits(word, 16, 5), size_of(word));
	u8 to = bits(word, 0, 5);

	if (is(word, 0x1f000000, 0x0b000000)) {
		read_sum(word, right, insn);
	} else if (is(word, 0x1fe00000, 0x1a400000)) {
		insn->operation = OP_COMPARE; /* on a condition */
	} else {
		insn->operation = is(word, 0x7fe0ffe0, 0x2a0003e0) ? OP_MOVE : OP_OTHER;
		insn->destination = register_or_zero(to, size_of(word));
		insn->source = right;
		insn->clobbers = bit_of(to);
	}
}

/* `reg` is INSN_NO_REG for a vector register. */
static void transfer(bool loads, u8 reg, struct operand memory, struct insn *insn)
{
	struct operand held = register_or_zero(reg, memory.size);

	insn->operation = OP_MOVE;
	insn->stores = !loads;
	insn->destination = loads ? held : memory;
	insn->source = loads ? memory : held;
	insn->clobbers |= loads ? bit_of(reg) : 0;
}

static void read_pair(u32 word, struct insn *insn)
{
	bool is_vector = bits(word, 26, 1), loads = bits(word, 22, 1);
	u8 size = 4 << (is_vector ? word >> 30 : word >> 31), mode = bits(word, 23, 2);
	struct operand memory = { OPERAND_FIELD, bits(word, 5, 5), size,
				  mode == 1 ? 0 : signed_bits(word, 15, 7) * size };
	u8 second = is_vector ? INSN_NO_REG : bits(word, 10, 5);

	transfer(loads, is_vector ? INSN_NO_REG : bits(word, 0, 5), memory, insn);
	insn->clobbers |= (loads ? bit_of(second) : 0) | (mode & 1 ? 1U << memory.reg : 0);
	if (second < ZERO)
		insn->paired = register_or_stack(second, size);
}

static void read_single(u32 word, struct insn *insn)
{
	bool is_vector = bits(word, 26, 1), is_wide = is_vector && bits(word, 23, 1);
	struct operand memory = { OPERAND_FIELD, bits(word, 5, 5),
				  .size = is_wide ? 16 : 1 << (word >> 30) };

	if (bits(word, 24, 1)) {
		memory.value = (s64)bits(word, 10, 12) * memory.size;
	} else if (bits(word, 21, 1)) {
		memory.kind = bits(word, 12, 4) == 6 ? OPERAND_SUM : OPERAND_ELEMENT;
		memory.reg = INSN_NO_REG;
	} else {
		memory.value = bits(word, 10, 2) == 1 ? 0 : signed_bits(word, 12, 9);
		insn->clobbers = bits(word, 10, 1) ? 1U << memory.reg : 0;
	}
	if (!is(word, 0xc4c00000, 0xc0800000)) /* a prefetch */
		transfer(bits(word, 22, is_vector ? 1 : 2),
			 is_vector ? INSN_NO_REG : bits(word, 0, 5), memory, insn);
}

static void read_memory(u32 word, struct insn *insn)
{
	u8 reg = bits(word, 0, 5), base = bits(word, 5, 5);
	bool is_atomic = is(word, 0x3b200000, 0x38200000) && bits(word, 10, 2) != 2;

	if (is(word, 0x3a000000, 0x28000000)) {
		read_pair(word, insn);
	} else if (is(word, 0x3a000000, 0x38000000) && !is_atomic) {
		read_single(word, insn);
	} else if (is(word, 0x3fa00000, 0x08800000)) { /* acquires or releases */
		transfer(bits(word, 22, 1), reg,
			 (struct operand){ OPERAND_FIELD, base, .size = 1 << (word >> 30) }, insn);
	} else if (is(word, 0x3b000000, 0x18000000)) {
		/* Some kernels take a fault of their own as they simulate the load of a literal. */
		insn->clobbers = bit_of(reg);
		insn->probeable = false;
	} else {
		/* Of the rest, every register that may be named is presumed to be written. */
		insn->destination = (struct operand){ OPERAND_ELEMENT, .reg = INSN_NO_REG };
		insn->stores = true;
		insn->clobbers = bit_of(reg) | bit_of(base) | bit_of(bits(word, 10, 5)) |
				 bit_of(bits(word, 16, 5)) | bit_of(bits(word, 16, 5) | 1);
		insn->probeable =
			!is(word, 0x3f000000, 0x08000000) && !is(word, 0x3b000000, 0x19000000);
	}
}

static struct insn read_alone(u32 word, u64 address)
{
	struct insn insn = { address, address + INSN_SIZE, .probeable = true };

	insn.destination.reg = insn.source.reg = INSN_NO_REG;
	if (is(word, 0x1c000000, 0x14000000))
		read_control(word, &insn);
	else if (is(word, 0x1c000000, 0x10000000))
		read_immediate(word, &insn);
	else if (is(word, 0x0a000000, 0x08000000))
		read_memory(word, &insn);
	else if (is(word, 0x0e000000, 0x0a000000))
		read_registers(word, &insn);
	else if (word >> 16) /* on vectors, though the result may go to a general register */
		insn.clobbers = bit_of(bits(word, 0, 5));
	else
		insn = (struct insn){ address, insn.next, .flow = FLOW_TRAP };
	return insn;
}

/* An instruction, and the code that lies before it. */
struct place {
	struct reader before;
	u64 address;
	u32 word;
};

static bool step_back(struct place *place)
{
	if (reader__left(&place->before) < INSN_SIZE)
		return false;
	place->before.end -= INSN_SIZE;
	place->address -= INSN_SIZE;
	memcpy(&place->word, place->before.end, INSN_SIZE);
	return true;
}

/* Moves back to the instruction that gave the register its value, if that runs straight here. */
static bool find_origin(struct place *place, u8 reg, struct insn *origin)
{
	while (reg < ZERO && step_back(place)) {
		*origin = read_alone(place->word, place->address);
		if (origin->flow >= FLOW_JUMP)
			return false;
		if (origin->clobbers & 1U << reg)
			return origin->destination.kind == OPERAND_REGISTER &&
			       origin->destination.reg == reg;
	}
	return false;
}

static void add_page(struct place place, struct operand *field)
{
	struct insn origin;

	if (field->kind == OPERAND_FIELD && find_origin(&place, field->reg, &origin) &&
	    is_adrp(place.word))
		*field = (struct operand){ OPERAND_GLOBAL, INSN_NO_REG, field->size,
					   origin.source.value + field->value };
}

/* The memory from which the register was loaded, or OPERAND_NONE. */
static struct operand loaded_from(struct place place, u8 reg)
{
	struct insn origin;

	if (!find_origin(&place, reg, &origin) || origin.operation != OP_MOVE ||
	    origin.source.kind < OPERAND_FIELD)
		return (struct operand){};
	add_page(place, &origin.source);
	return origin.source;
}

static void read_in_context(struct place place, struct insn *insn)
{
	struct operand operand;

	if (insn->operation == OP_MOVE) {
		add_page(place, insn->stores ? &insn->destination : &insn->source);
	} else if (is(place.word, 0xff800000, 0x91000000)) {
		operand = (struct operand){ OPERAND_FIELD, bits(place.word, 5, 5),
					    .value = insn->source.value };
		add_page(place, &operand);
		insn->operation = OP_ADDRESS;
		insn->source = operand;
	} else if (insn->flow != FLOW_NEXT && insn->flow != FLOW_RETURN && !insn->target) {
		operand = loaded_from(place, insn->source.reg);
		if (operand.kind == OPERAND_GLOBAL)
			insn->source = operand;
	} else if (is(place.word, 0x7c000000, 0x34000000)) { /* CBZ and TBZ */
		operand = loaded_from(place, bits(place.word, 0, 5));
		if (operand.size == 1) {
			insn->operation = OP_COMPARE;
			insn->destination = operand;
		}
	}
}

/* A trap between an exclusive load and its store makes that fail, each time that it is tried. */
static bool follows_exclusive_load(struct place place)
{
	while (step_back(&place))
		if (is_exclusive(place.word))
			return bits(place.word, 22, 1);
	return false;
}

static bool decode(struct insn_decoder **decoder, struct reader before, struct reader code,
		   u64 address, struct insn *insn)
{
	struct place place = { before, address, reader__u32(&code) };

	if (code.failed || address % INSN_SIZE)
		return false;
	*insn = read_alone(place.word, address);
	read_in_context(place, insn);
	if (follows_exclusive_load(place))
		insn->probeable = insn->emulated = false;
	return true;
}

static void scan_branches(struct reader code, u64 address, u64 first, u64 end, address_vec *found)
{
	for (u64 target; reader__left(&code) >= INSN_SIZE; address += INSN_SIZE)
		if (relative_flow(reader__u32(&code), address, &target) != FLOW_NEXT &&
		    target >= first && target < end)
			vec__push(found, address);
}

/* As in "-4@x19", "-4@[sp, 112]" and "-8@2". */
static struct operand usdt_argument(const char *arguments)
{
	const char *at = strchrnul(arguments, '@');
	struct operand operand = { OPERAND_REGISTER, .reg = INSN_REG_STACK };
	char *rest;

	at += *at == '@';
	operand.value = strtol(at, &rest, 0);
	if (rest != at)
		return constant(operand.value);
	if (*at == '[') {
		operand.kind = OPERAND_FIELD;
		at++;
	}
	if (*at == 'x' || *at == 'w') {
		unsigned long number = strtoul(at + 1, &rest, 10);

		operand.reg = rest > at + 1 && number < ZERO ? number : INSN_NO_REG;
		at = rest;
	} else if (!strncmp(at, "sp", 2)) {
		at += 2;
	} else {
		operand.reg = INSN_NO_REG;
	}
	if (operand.kind == OPERAND_FIELD && *at == ',')
		operand.value = strtol(at + 1, NULL, 0);
	return operand.reg == INSN_NO_REG ? (struct operand){ .reg = INSN_NO_REG } : operand;
}

const struct isa isa__aarch64 = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.relative_relocation = R_AARCH64_RELATIVE,
	.lookback = LOOKBACK * INSN_SIZE,
	.glibc_mutex_size = 48,
	.result = 0,
	.arguments = { 0, 1, 2 },
	.all_arguments = 0xff,
	.plt_scratch = 1 << 16 | 1 << 17,
	.register_names = { "x0",  "x1",  "x2",	 "x3",	"x4",  "x5",  "x6",  "x7",
			    "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
			    "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
			    "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp" },
	.decode = decode,
	.scan_branches = scan_branches,
	.usdt_argument = usdt_argument,
};
