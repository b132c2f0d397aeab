/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The records from which user space makes a native stack. They come before the event that claims
 * them, as RECORD_FRAMES do and with the same level.
 */
#pragma once

#include "record.h"

#define MEMORY_PIECE	  4096
#define MAX_STACK_COPY	  (64 * 1024)
#define MAX_CRASH_COPY	  (128 * 1024)
#define MAX_KERNEL_FRAMES 64

#if defined(__TARGET_ARCH_arm64) || defined(__aarch64__)
#define NR_SAVED_REGISTERS 34
#else
#define NR_SAVED_REGISTERS 21
#endif

/* detail: 1 if every Python frame is a run of its own, so that no RECORD_RUN follows. */
struct registers_record {
	struct record head;
	__u64 words[NR_SAVED_REGISTERS]; /* a struct pt_regs */
};

struct memory_record {
	struct record head;
	__u64 address;
	__u8 bytes[MEMORY_PIECE];
};

/* The Python frames that one native frame of the eval loop stands for. Innermost first. */
struct run_record {
	struct record head;
	__u64 anchor; /* an address within that native frame, or 0 */
	__u32 frames; /* those of this run and of all before it */
};

/* detail: how many addresses there are, innermost first. */
struct kernel_stack_record {
	struct record head;
	__u64 addresses[MAX_KERNEL_FRAMES];
};
