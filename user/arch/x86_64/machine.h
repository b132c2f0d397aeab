/* SPDX-License-Identifier: MIT */
/* The constants of arch/arch.h, for x86-64. */
#pragma once

#define ARCH_ISA	   isa__x86_64
#define ARCH_PAGE_SIZE	   4096
#define ARCH_MIN_PAGE_SIZE ARCH_PAGE_SIZE
#define ARCH_WATCHPOINTS   4
#define ARCH_SAVED_WORDS   21
#define ARCH_LOADERS	   "/lib64/ld-linux-x86-64.so.2", "/lib/ld-musl-x86_64.so.1"
#define ARCH_TID_OFFSETS   0x2d0, 0x30, 0x38 /* glibc, musl from 1.2.2, older musl */

#define ARCH_HAS_STUBS		   1
#define ARCH_HAS_FAULT_TRACEPOINTS 1

#define NR_SAMPLED_REGISTERS 3

enum {
	REGISTER_FRAME = 6,
	REGISTER_STACK = 7,
	REGISTER_PC = 16,
	REGISTER_RETURN = REGISTER_PC, /* whose rule gives the return address */
	NR_REGISTERS,
};
