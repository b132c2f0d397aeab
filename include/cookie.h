/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a uprobe knows about itself.
 *
 * A process is reached by its own probes, which have a pid filter, or by a bridge: probes with no
 * filter, raised for a while to catch new processes. During the change from one lane to the other
 * a site fires twice, so every uprobe program must be idempotent.
 */
#pragma once

#include "site.h"

enum lane {
	LANE_OWN = 1 << 0,
	LANE_BRIDGE = 1 << 1,
};

union cookie {
	__u64 word;
	struct {
		struct site_meaning meaning;
		__u8 lane : 2;
		__u8 stepped : 1; /* the kernel needs a second trap here */
		__u32 detail;	  /* of a call site: which interpreter it belongs to */
	};
	/* A site with an operand. */
	struct {
		__u8 role, reg, in_memory;
		__u8 : 8;
		__s32 number;
	};
};
