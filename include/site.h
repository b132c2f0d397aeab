/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a probe site means. It reaches the BPF program as the probe's cookie.
 *
 * A site states a fact about the stack, and stating it twice changes nothing. So a site must run
 * at least once each time its fact comes true, and never while the fact is false.
 */
#pragma once

#include "integers.h"

enum site_role {
	ROLE_ENTER,	/* the frame runs: it has just begun, or been resumed */
	ROLE_RAISE,	/* an exception is in the frame, which throw() may have just entered */
	ROLE_RETURN,	/* the frame is returning */
	ROLE_YIELD,	/* the frame is being suspended */
	ROLE_UNWIND,	/* an exception is taking the frame back to C code */
	ROLE_LEAVE,	/* one of the last three; the frame and the thread state tell which */
	ROLE_CODE_FREE, /* the code object in `reg` is being freed */
	NR_ROLES,
};

/* What the sites behind -e report. These are not facts, so each must count once. */
enum event_role {
	ROLE_GC_BEGIN,	   /* the operand is the generation */
	ROLE_GC_END,	   /* the operand is how many objects were collected */
	ROLE_IMPORT_BEGIN, /* the operand is a module's name if it is a str and argument 4 is set */
	ROLE_LOAD_BEGIN,   /* the operand is a module's name, as a C string */
	ROLE_IMPORT_END,   /* the operand is the module */
	ROLE_COMPILE_BEGIN,
	ROLE_COMPILE_END,
};

/* Those behind --builtins and --native. Likewise. */
enum foreign_role {
	ROLE_BUILTIN_FOUND, /* the operand may be a builtin that is about to be called */
	ROLE_BUILTIN_CALL,  /* the operand is a function that is being called */
	ROLE_OBJECT_CALL,   /* the operand is being called, and may be a builtin */
	ROLE_BUILTIN_LEAVE, /* a call at this stack pointer, or deeper, is over */
	ROLE_NATIVE_ENTER,  /* the operand is the function's number */
	ROLE_NATIVE_LEAVE,
};

#define NO_REG 0xff

/* Where such a site has its value: in `reg`, in memory at `reg` + `number`, or `number` itself. */
struct site_operand {
	__u8 reg;
	__u8 in_memory;
	__s32 number;
};

/* Where the result of a frame that returns is. */
enum result_place {
	RESULT_UNKNOWN,
	RESULT_ON_STACK,    /* at the bottom of the frame's own */
	RESULT_CONSTANT,    /* the frame's instruction names it */
	RESULT_IN_REGISTER, /* plus the index of that */
	RESULT_SAVED = 32,  /* plus the words above the stack pointer */
	NR_RESULT_PLACES = 128,
};

struct site_meaning {
	__u8 role;
	/*
	 * The register that holds the frame, as an index of 64-bit words into struct pt_regs. With
	 * NO_REG the frame is the thread's current one, unless `unlinked`.
	 */
	__u8 reg;
	/* The frame is not the current one: not yet on entering, no longer on leaving. */
	__u8 unlinked : 1;
	__u8 result : 7;
};
