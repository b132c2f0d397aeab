/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What tells a function's own time from the tracer's. A timer ticks beside the probes, and each
 * tick finds a thread either in the program or in a probe. user/model/estimate.c concludes.
 */
#pragma once

#include "integers.h"

/* What the thread did, and whose ticks tell about it. Recordings hold these: add at the end. */
enum evidence_kind {
	EVIDENCE_RUNNING,   /* its own */
	EVIDENCE_HELD,	    /* the tracer kept it waiting; its own */
	EVIDENCE_PREEMPTED, /* none */
	EVIDENCE_GIL,	    /* those of its process meanwhile */
	EVIDENCE_BEHIND,    /* it waited for traced code; those of that code meanwhile */
	NR_EVIDENCE_KINDS,
};

/* Each counts as the period of its timer. */
struct ticks {
	__u64 own_ns, probe_ns;
};

struct evidence {
	struct ticks ticks;
	__u64 wait_ns;
};
