// SPDX-License-Identifier: MIT
#include "arch/stubs.h"

#include <string.h>

#include "arch/x86_64/stubs.h"
#include "stub_area.h"

extern const char stub_boot[], stub_boot_thunks[], stub_main[], stub_main_thunks[];

const char stubs__clock_source[] = "tsc";

/* The processor's numbers of the registers, in the order of struct pt_regs. */
static const u8 encodings[INSN_NR_REGS] = {
	15, 14, 13, 12, 5, 3, 11, 10, 9, 8, 0, 1, 2, 6, 7, [INSN_REG_STACK] = 4,
};

/* `mov OFFSET(%REGISTER), %rdi`, or `lea` for a frame that is in the register itself. */
static void put_load(char *at, struct operand frame)
{
	u8 number = encodings[frame.reg];
	s32 offset = frame.kind == OPERAND_FIELD ? (s32)frame.value : 0;
	u8 head[] = { 0x48 | number >> 3, frame.kind == OPERAND_FIELD ? 0x8b : 0x8d, 0xbc,
		      0x20 | (number & 7) };

	if (frame.reg == INSN_REG_STACK)
		offset += THUNK_STACK;
	memcpy(mempcpy(at, head, sizeof(head)), &offset, sizeof(offset));
}

static void fill(struct strbuf *code, u32 placeholder, u32 value)
{
	char *end = code->data + code->len;

	for (char *at = code->data; (at = memmem(at, end - at, &placeholder, sizeof(placeholder)));)
		at = mempcpy(at, &value, sizeof(value));
}

static void fill_thunks(char *thunk, const struct stub_spec *spec, size_t count, u64 bias)
{
	for (size_t i = 0; i < count; i++, thunk += THUNK_SIZE) {
		u64 handler = spec->stubs.items[i].handler + bias;

		thunk[THUNK_ROLE] = (char)spec->stubs.items[i].role;
		put_load(thunk + THUNK_LOAD, spec->frame);
		memcpy(thunk + THUNK_HANDLER, &handler, sizeof(handler));
	}
}

size_t stubs__boot_offset(size_t index)
{
	return (uintptr_t)stub_boot_thunks - (uintptr_t)stub_boot + index * THUNK_SIZE;
}

size_t stubs__main_offset(size_t index)
{
	return (uintptr_t)stub_main_thunks - (uintptr_t)stub_main + index * THUNK_SIZE;
}

size_t stubs__max_count(void)
{
	return MAX_STUBS;
}

void stubs__make_boot(const struct stub_spec *spec, size_t count, u64 bias, struct strbuf *code)
{
	u64 head[] = { 0, spec->gate + bias };

	strbuf__put(code, stub_boot, stubs__boot_offset(count));
	memcpy(code->data, head, sizeof(head));
	fill_thunks(code->data + stubs__boot_offset(0), spec, count, bias);
}

void stubs__make_main(const struct stub_spec *spec, size_t count, u64 bias, u64 area,
		      struct strbuf *code)
{
	u64 head[] = { AREA_MAGIC, spec->gate + bias, area + AREA_BUCKETS, area + AREA_SLOTS };

	strbuf__put(code, stub_main, stubs__main_offset(count));
	fill(code, PLACEHOLDER_CODE, spec->frame_code);
	fill(code, PLACEHOLDER_PREVIOUS, spec->frame_previous);
	fill(code, PLACEHOLDER_INSTRUCTION, spec->frame_instruction);
	fill(code, PLACEHOLDER_OWNER, spec->frame_owner);
	fill(code, PLACEHOLDER_FIRST_SHIM, spec->first_shim);
	fill(code, PLACEHOLDER_VERSION, spec->code_version);
	fill(code, PLACEHOLDER_FLAGS, spec->code_flags);
	memcpy(code->data, head, sizeof(head));
	fill_thunks(code->data + stubs__main_offset(0), spec, count, bias);
}

/* A stub comes with the zero flag clear. */
bool stubs__can_pass(struct reader code, const struct insn *onward, const struct insn *taken)
{
	u8 opcode = reader__u8(&code);
	const struct insn *next;

	if (opcode == 0x0f)
		opcode = reader__u8(&code) - 0x10;
	next = opcode == 0x75 ? taken : opcode == 0x74 ? onward : NULL; /* jne, je */
	return next && next->flow == FLOW_RETURN;
}

bool stubs__is_breakpoint(u8 first_byte)
{
	return first_byte == 0xcc;
}

u64 stubs__cycles(void)
{
	__builtin_ia32_lfence();
	return __builtin_ia32_rdtsc();
}
