// SPDX-License-Identifier: MIT
#include "arch/unwind.h"

#include <asm/perf_regs.h>

#define SET_FRAME     "\x48\x89\xe5" /* mov %rsp, %rbp */
#define RESERVE_BYTE  "\x48\x83\xec" /* sub $n, %rsp */
#define RESERVE_DWORD "\x48\x81\xec"
#define PUSH	      0x50 /* and a register in the low three bits */
#define REX_B	      0x41

u64 arch__sampled_registers(void)
{
	return 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP;
}

struct registers registers__of_sample(const u64 words[NR_SAMPLED_REGISTERS])
{
	return (struct registers){ { [REGISTER_FRAME] = words[0],
				     [REGISTER_STACK] = words[1],
				     [REGISTER_PC] = words[2] } };
}

static bool pass(struct reader *insn, const char *bytes)
{
	size_t size = strlen(bytes);

	return reader__left(insn) >= size && !memcmp(insn->at, bytes, size) &&
	       reader__bytes(insn, size);
}

static u64 growth_by(struct reader insn)
{
	u8 opcode;

	if (pass(&insn, RESERVE_BYTE) || pass(&insn, RESERVE_DWORD))
		return reader__uint(&insn, reader__left(&insn));
	opcode = reader__u8(&insn);
	if (opcode == REX_B)
		opcode = reader__u8(&insn);
	return (opcode & ~7) == PUSH ? sizeof(u64) : 0;
}

u64 arch__frame_size(struct reader code)
{
	struct insn_decoder *decoder = NULL;
	bool has_frame = false;
	struct insn insn;
	u64 size = 0;

	while (isa__x86_64.decode(&decoder, (struct reader){}, code, 0, &insn) &&
	       insn.flow == FLOW_NEXT) {
		struct reader bytes = reader__slice(&code, insn.next);

		size += has_frame ? growth_by(bytes) : 0;
		has_frame |= pass(&bytes, SET_FRAME);
	}
	isa__x86_64.free_decoder(decoder);
	return size;
}
