/* SPDX-License-Identifier: MIT */
/* The constants of arch/arch.h, for x86-64. */
#pragma once

#define ARCH_NAME	    "x86-64"
#define ARCH_ELF_MACHINE    EM_X86_64
#define ARCH_RELOC_RELATIVE R_X86_64_RELATIVE
#define ARCH_PAGE_SIZE	    4096
#define ARCH_WATCHPOINTS    4
#define ARCH_SAVED_WORDS    21
#define ARCH_LOADERS	    "/lib64/ld-linux-x86-64.so.2", "/lib/ld-musl-x86_64.so.1"
#define ARCH_TID_OFFSETS    0x2d0, 0x30, 0x38 /* glibc, musl from 1.2.2, older musl */

#define INSN_MAX_SIZE	   15
#define INSN_ARGUMENT_REGS 0x7b00 /* r9, r8, rcx, rdx, rsi and rdi */

enum {
	INSN_REG_RESULT = 10,
	INSN_REG_ARG3 = 12,
	INSN_REG_ARG2 = 13,
	INSN_REG_ARG1 = 14,
	INSN_REG_STACK = 19,
	INSN_NR_REGS,
};

enum {
	REGISTER_FRAME = 6,
	REGISTER_STACK = 7,
	REGISTER_PC = 16,
	REGISTER_RETURN = REGISTER_PC, /* whose rule gives the return address */
	NR_REGISTERS,
};
