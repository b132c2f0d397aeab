/* SPDX-License-Identifier: MIT */
/* The constants of arch/arch.h, for arm64. */
#pragma once

#include <unistd.h>

#define ARCH_ISA	   isa__aarch64
#define ARCH_PAGE_SIZE	   getpagesize()
#define ARCH_MIN_PAGE_SIZE 4096
#define ARCH_SAVED_WORDS   34
#define ARCH_LOADERS	   "/lib/ld-linux-aarch64.so.1", "/lib/ld-musl-aarch64.so.1"
#define ARCH_TID_OFFSETS   0xd0, 0x20, 0x38 /* glibc, musl from 1.2.2, older musl */

/*
 * A watchpoint fires before the access. Many kernels step over that only if no BPF program is
 * attached, and otherwise leave the thread to hit it for ever.
 */
#define ARCH_WATCHPOINTS 0

#define ARCH_HAS_STUBS		   0
#define ARCH_HAS_FAULT_TRACEPOINTS 0

#define NR_SAMPLED_REGISTERS 4

enum {
	REGISTER_FRAME = 29,
	REGISTER_RETURN,
	REGISTER_STACK,
	REGISTER_PC,
	NR_REGISTERS,
};
