/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a probe site means. It reaches the BPF program as the probe's cookie.
 *
 * A site states a fact about the stack, and stating it twice changes nothing. So a site must run
 * at least once each time its fact comes true, and never while the fact is false.
 */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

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

#define NO_REG 0xff

struct site_meaning {
	__u8 role;
	/*
	 * The register that holds the frame, as an index of 64-bit words into struct pt_regs. With
	 * NO_REG the frame is the thread's current one, unless `unlinked`.
	 */
	__u8 reg;
	/* The frame is not the current one: not yet on entering, no longer on leaving. */
	__u8 unlinked;
};
