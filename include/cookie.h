/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a uprobe knows about itself.
 *
 * Removing a probe takes a while, so a process may still have those of its last image, or of the
 * time before a gap. Each set of its probes therefore has a generation, and only one counts.
 */
#pragma once

#include "site.h"

#define MAX_GENERATION 127

union cookie {
	__u64 word;
	struct {
		struct site_meaning meaning;
		__u8 generation : 7; /* 0 never counts */
		__u8 stepped : 1;    /* the kernel needs a second trap here */
		__u32 detail;	     /* of a call site: which interpreter it belongs to */
	};
	/* A site with an operand. */
	struct {
		__u8 role, reg, in_memory;
		__u8 : 8;
		__s32 number;
	};
	/* One of the probes of a hold site; see bpf/sources/hold.bpf.c. */
	struct {
		__u8 breaks, breaks_left;
	};
};
