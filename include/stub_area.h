/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The area that --patch maps in a target, as the stubs write it and the BPF programs read it.
 * docs/patch.md explains the whole. The assembler includes this too.
 */
#pragma once

/* The stubs' code is its first page. */
#define AREA_SALT    4096 /* 0 while the stubs are off. A new one makes them forget all. */
#define AREA_SPARSE  4104 /* only functions that have a mark are reported, each at once */
#define AREA_FOCUS   4112 /* config.focus */
#define AREA_BUCKETS 8192
#define AREA_SLOTS   (AREA_BUCKETS + NR_BUCKETS * BUCKET_SIZE)
#define AREA_SIZE    (AREA_SLOTS + ((1 << SLOT_BITS) + SLOT_TRIES) * SLOT_SIZE)

/* By a code object's address: two keys of code that the tracer has named, and two marks. */
#define NR_BUCKETS	32768
#define BUCKET_SIZE	32
#define BUCKET_MARK	16 /* equal to the salt if code here is always to be reported */
#define BUCKET_FOCUS	24 /* equal to AREA_FOCUS if code here may match -F or -N */
#define BUCKET_OF(code) ((code) / 128 % NR_BUCKETS)

/* One for each thread, by its thread pointer. */
#define SLOT_BITS    10
#define SLOT_TRIES   16
#define SLOT_OWNER   0
#define SLOT_SALT    8
#define SLOT_TOP     16 /* the innermost frame, as of the thread's last event */
#define SLOT_COUNT   24 /* 32 bits: entries so far */
#define SLOT_FOCUS   32 /* the outermost frame whose code has that mark, or 0 */
#define SLOT_ROOT    40 /* the outermost frame; both only with AREA_FOCUS */
#define SLOT_ENTRIES 64
#define SLOT_SIZE    (SLOT_ENTRIES + BATCH_ENTRIES * ENTRY_SIZE)

#define BATCH_ENTRIES 512
#define ENTRY_SIZE    32

/* Why a stub passes the gate. The first three are those of enum site_role, and an entry's too. */
#define STUB_ENTER  0
#define STUB_RETURN 2
#define STUB_YIELD  3
#define STUB_FULL   4
#define STUB_ASKS   5 /* the first stub, whether it may map the area */
#define STUB_MAPPED 6

/* Added to a role: this code may be new, whatever its key says. */
#define STUB_FRESH 8
/* Likewise: the instruction names the constant that it returns. */
#define STUB_CONSTANT 16

#define STUB_GENERATOR_FLAGS 0x2a0 /* in a code object */

#ifndef __ASSEMBLER__

#ifndef __bpf__
#include <linux/types.h>
#endif

struct batch_entry {
	__u64 cycles, frame, code;
	__u32 instruction; /* the low half of the frame's pointer to it */
	__u32 role;
};

/* A line through the cycle counter's readings, to those of the tracer's clock. */
struct cycle_scale {
	__u64 cycles, ns;
	__u64 ns_a_cycle; /* shifted up by so many bits: */
};

#define CYCLE_SCALE_BITS 22

/* Places to take a batch in. */
#define DESKS_A_CPU 3

#endif
